"""The overlay's shapes, and `check --overlay`."""

from dataclasses import replace

import numpy as np
import pytest
from click.testing import CliRunner
from msgspec import structs
from PIL import Image, ImageColor

import passframe
from passframe.cli.main import main
from passframe.common.profile import CHECK_NAMES
from passframe.common.profiles import load_profile
from passframe.common.report import Finding, Outcome
from passframe.overlay import draw_overlay
from passframe.overlay_shapes import COLOURS, overlay_shapes
from tests.analyzer.made_up import concluded
from tests.support import encoded, hopper

ICAO = load_profile("icao")


@pytest.fixture(scope="module")
def report():
    return passframe.check(hopper())


def failing(report, *checks):
    findings = (
        structs.replace(finding, outcome=Outcome.FAIL if finding.check in checks else Outcome.PASS)
        for finding in report.findings
    )
    return replace(report, findings=tuple(findings))


def parts(report, part):
    return [shape for shape in overlay_shapes(report, ICAO) if shape["part"] == part]


def centre(shape):
    return np.reshape(shape["points"], (-1, 2)).mean(axis=0)


@pytest.mark.parametrize("check", CHECK_NAMES)
def test_every_failure_is_marked_by_a_badge_and_not_by_colour_alone(report, check):
    badges = parts(failing(report, check), "badge")

    assert badges
    assert all(badge["problems"] == [check] for badge in badges)


def test_a_newer_analyzers_check_is_marked_on_the_frame(report):
    newer = Finding("earrings", Outcome.FAIL, part="earlobes")
    passing = failing(report)

    badges = parts(replace(passing, findings=(*passing.findings, newer)), "badge")

    assert {name for badge in badges for name in badge["problems"]} == {"earrings"}


def test_a_photo_that_passes_has_no_badge(report):
    assert not parts(failing(report), "badge")


@pytest.mark.parametrize(("yaw", "pitch", "side"), [(0, 20, 0), (20, 0, 1), (0, -20, 2), (-20, 0, 3)])
def test_the_filled_triangle_points_where_the_head_turns(report, yaw, pitch, side):
    pose = concluded("frontal_pose", yaw=yaw, pitch=pitch, roll=0)
    turned = replace(report, findings=tuple(pose if f.check == pose.check else f for f in report.findings))
    [filled] = [shape for shape in parts(turned, "pose") if shape["style"] == "solid"]

    away = centre(filled) - centre(parts(turned, "face")[0])
    assert np.argmax([-away[1], away[0], away[1], -away[0]]) == side


def test_the_guides_lie_at_the_profiles_limits(report):
    rows = [centre(guide)[1] + 0.5 for guide in parts(report, "guide")[:2]]

    assert rows == pytest.approx([0.3 * 600, 0.5 * 600])


def test_the_painted_badge_lies_where_its_shape_does(report):
    marked = failing(report, "gaze")
    disc = parts(marked, "badge")[0]
    painted = np.asarray(draw_overlay(np.zeros_like(hopper()), marked, ICAO))[:1200]

    x, y = 2 * (0.25 * centre(disc) + 0.75 * np.array(disc["points"][:2]))  # beside the cross
    assert tuple(painted[round(y), round(x)]) == ImageColor.getrgb(COLOURS[Outcome.FAIL])


def test_records_blanks_and_namesakes_each_get_an_overlay_and_no_input_is_overwritten(tmp_path):
    blank = encoded(np.zeros((2, 300, 3), np.uint8))
    (tmp_path / "a.dg2").write_bytes(passframe.export(hopper(), "dg2").content)
    (tmp_path / "a.jpg").write_bytes(encoded(hopper()))
    (tmp_path / "a.overlay.jpg").write_bytes(blank)

    result = CliRunner().invoke(main, ["check", str(tmp_path), "--overlay", str(tmp_path)])

    assert result.exit_code == 1
    assert (tmp_path / "a.overlay.jpg").read_bytes() == blank
    for name in ("a.overlay-2.jpg", "a.overlay-3.jpg", "a.overlay.overlay.jpg"):
        with Image.open(tmp_path / name) as overlay:
            assert max(overlay.size) >= 1200
