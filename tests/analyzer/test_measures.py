"""Every measure of limits.toml, on both sides of every bound. A new measure is covered by being there."""

from itertools import product

import pytest

from passframe.common.rules import DEFAULTS, LIMITS_FILE, Bounds, read_defaults
from passframe.services.analyzer.registry import CHECKS
from tests.analyzer.made_up import concluded, profile
from training.limits import PAGE, limits_page, write_limits

MEASURES = [(check, measure) for check, defaults in DEFAULTS.items() for measure in defaults]
every_measure = pytest.mark.parametrize(("check", "measure"), MEASURES)


def steps_across(band, worst):
    """How far inside a bound to stand, and the outcome there."""
    reviews = [(0.99 * band, "review"), (-0.99 * band, "review")] if band else []
    return [(1.01 * band, "pass"), *reviews, (-1.01 * band - 1e-6, worst)]


@every_measure
def test_a_measure_passes_inside_its_band_and_fails_outside(check, measure):
    # Between them these set every key of a profile, and both kinds of background.
    for name, landmarks in product(("canada", "china", "us"), (True, False)):
        rules = profile(extends=name)
        limit, band = rules.rule(check, measure, landmarks=landmarks)
        bounds = [(bound, inward) for bound, inward in ((limit.min, 1), (limit.max, -1)) if bound is not None]
        for (bound, inward), (step, outcome) in product(bounds, steps_across(band, CHECKS[check].worst)):
            found = concluded(check, rules, landmarks, **{measure: bound + inward * step})

            assert (found.outcome, found.value, found.limit) == (outcome, bound + inward * step, limit)
            assert found.unit == DEFAULTS[check][measure].unit
            assert bool(found.advice) == bool(found.advice_code) == bool(found.fault) == (outcome != "pass")


@every_measure
def test_a_measure_has_a_limit_that_some_photo_passes_and_some_does_not(check, measure):
    default = DEFAULTS[check][measure]
    limit, band = profile(extends="china").rule(check, measure)
    least, most = default.range

    assert max(limit.low + band, least) <= min(limit.high - band, most) or default.key.startswith("file.")
    assert limit.low - band > least or limit.high + band < most or default.key.startswith("file.")
    assert default.about
    assert default.source


@every_measure
def test_a_profile_sets_any_limit(check, measure):
    rules = profile(f"[limits.{check}]\n{measure} = {{ min = 0.3, max = 0.6, band = 0.01 }}")

    outcomes = [concluded(check, rules, **{measure: value}).outcome for value in (0.28, 0.305, 0.45, 0.62)]

    assert outcomes == [CHECKS[check].worst, "review", "pass", CHECKS[check].worst]


def test_the_docs_table_is_the_files():
    assert PAGE.read_text(encoding="utf-8") == limits_page(), "run python -m training.limits"


def test_a_script_rewrites_only_the_lines_that_it_names(tmp_path):
    before = LIMITS_FILE.read_text(encoding="utf-8")
    (file := tmp_path / "limits.toml").write_text(before, encoding="utf-8")

    write_limits(
        {"single_face.faces": {"min": None, "band": 1 / 3, "white": {"max": 2}, "source": 'A "fit"'}}, file
    )

    after = file.read_text(encoding="utf-8")
    faces = read_defaults(after)["single_face"]["faces"]
    assert (faces.min, faces.max, faces.band, faces.white, faces.source) == (
        None,
        1,
        0.3333,
        Bounds(max=2),
        'A "fit"',
    )
    assert len(set(before.splitlines()) - set(after.splitlines())) == 1
