"""Limits as data: the defaults, what a profile may change, and the hash of the rules."""

import math
import os
import pickle
import subprocess
import sys

import pytest
from msgspec import structs

from passframe.common import profile as profile_module
from passframe.common.errors import BadInputError
from passframe.common.limit import Limit
from passframe.common.profiles import (
    Profiles,
    builtin_profile,
    load_profile,
    parse_profile,
    profile_names,
    profile_text,
)
from passframe.common.rules import DEFAULTS, Bounds, Default, Rule, default_rule, rule_of
from tests.analyzer.made_up import profile


@pytest.mark.parametrize(
    ("limit", "value", "margin", "nearer_max", "words"),
    [
        (Limit(2, 10), 3, 1, False, "2 to 10"),
        (Limit(2, 10), 6, 4, False, "2 to 10"),
        (Limit(2, 10), 12, -2, True, "2 to 10"),
        (Limit(min=0), -1, -1, False, "at least 0"),
        (Limit(max=10_000_000), 0, 1e7, True, "at most 10000000"),
        (Limit(1, 1), 1, 0, False, "1"),
    ],
)
def test_a_limit(limit, value, margin, nearer_max, words):
    assert (limit.margin(value), limit.nearer_max(value), str(limit)) == (margin, nearer_max, words)


@pytest.mark.parametrize(
    ("change", "rule"),
    [
        (None, Rule(Limit(0, 60), 2)),
        (Bounds(max=30), Rule(Limit(0, 30), 2)),
        (Bounds(min=6, band=0), Rule(Limit(6, 60), 0)),
        (Bounds(min=-math.inf), Rule(Limit(max=60), 2)),
        (Bounds(max=math.inf), Rule(Limit(min=0), 2)),
        (Bounds(min=54), Rule(Limit(54, 60), 1)),
        (Bounds(min=60), Rule(Limit(60, 60), 2)),
    ],
)
def test_a_change_keeps_what_it_does_not_name_and_a_narrow_range_stays_passable(change, rule):
    assert rule_of(Bounds(min=0, max=60, band=2), change) == rule


def test_a_measure_is_exact_and_may_read_anything_unless_its_line_says_otherwise():
    default = Default(max=1, unit="", about="", source="")

    assert (rule_of(default).band, default.range) == (0, (-math.inf, math.inf))


def test_a_rule_passes_a_whole_band_inside():
    assert [Rule(Limit(max=10), 2).passes(value) for value in (8, 8.01)] == [True, False]


def test_the_background_and_the_engine_choose_among_the_defaults():
    wall, glasses = DEFAULTS["background_colour"]["lightness"], DEFAULTS["glasses"]["evidence"]
    icao, us = profile(), profile(extends="us")

    assert icao.rule("background_colour", "lightness") == default_rule("background_colour", "lightness")
    assert us.rule("background_colour", "lightness") == Rule(Limit(min=wall.white.min), wall.white.band)
    assert us.rule("glasses", "evidence").limit.max == glasses.max
    assert us.rule("glasses", "evidence", landmarks=False).limit.max == glasses.without_landmarks.max


def test_a_profiles_limit_holds_whatever_the_background():
    own = profile("limits.background_colour.lightness = { min = 50 }", "us")

    assert own.rule("background_colour", "lightness").limit == Limit(min=50)


@pytest.mark.parametrize(
    "line", ["geometry.head_height = { max = 0.8 }", "limits.head_height.height = { max = 0.8 }"]
)
def test_giving_only_max_keeps_the_parents_min_for_the_judge_and_the_crop(line):
    own = profile(line)

    assert own.rule("head_height", "height").limit == own.geometry.head_height == Limit(0.6, 0.8)


@pytest.mark.parametrize(
    ("line", "limit"),
    [
        ("file.bytes = { max = 60_000 }", Limit(51_200, 60_000)),
        ("file.bytes = { min = -inf, max = 9 }", Limit(max=9)),
        ("limits.image_format.bytes = { max = inf }", Limit(min=51_200)),
        ("file.bytes = {}", Limit()),
        ("[file]\n[geometry]\n[pose]\n[limits.image_format]", Limit(51_200, 10_000_000)),
    ],
)
def test_an_inherited_bound_is_kept_unless_it_is_dropped(line, limit):
    assert profile(line, "uk").file.bytes == limit


def test_a_crop_replaces_the_parents_whole():
    assert profile("crop = { width = 300, height = 400, eye_line = 0.4 }").crop.print_mm is None


@pytest.mark.parametrize(
    ("line", "named"),
    [
        ("geometry.head_height = { min = 70, max = 80 }", "head_height is a share of the frame"),
        ("geometry.head_width = { max = 100 }", "head_width is a share of the frame"),
        ("geometry.head_width = { max = 2.1 }", "head_width is a share of the frame"),
        ("geometry.head_height = { min = 1.1, max = 1.2 }", "no photo could pass geometry.head_height"),
        ("geometry.head_height = { max = 0.5 }", "min 0.6 is above max 0.5"),
        ("geometry.head_height = { min = nan }", "finite"),
        ("geometry.head_height = {}", "needs a min or a max"),
        ("file.width = { max = -1 }", "no photo could pass file.width"),
        ("limits.exposure.highlights = { min = 256 }", "no photo could pass limits.exposure.highlights"),
        ("limits.exposure.highlights = { max = 1 }", "limits.exposure.highlights: min .* is above max"),
        ("limits.exposure.highlights = { min = inf }", "finite"),
        ("limits.exposure.highlights = { band = -1 }", "limits.exposure.highlights .*band"),
        ("limits.exposure.highlights = { mni = 1 }", "mni"),
        ("limits.exposure.highlight = { min = 1 }", "no measure 'highlight', only highlights"),
        ("limits.exposur.highlights = { min = 1 }", "no check 'exposur'"),
        ("limits.head_height = 3", "limits"),
        ("limits.head_height.height = 0.8", "limits.head_height.height must be like"),
        ("geometry = 3", "geometry"),
        ("limits.single_face.faces = { min = 0 }", "must fail a photo with no face"),
        ("limits.single_face.faces = { band = 1 }", "must fail a photo with no face"),
        ('waived = ["single_face"]', "cannot be waived"),
        ('waived = ["gaze", "smile"]', "no check 'smile'"),
    ],
)
def test_an_impossible_limit_is_refused_by_name(line, named):
    with pytest.raises(BadInputError, match=named):
        profile(line)


@pytest.mark.parametrize(
    "line",
    [
        "geometry.head_width = { max = 2 }",
        "geometry.head_width = { max = 101 }",
        "geometry.eye_distance = { min = 60, max = 80 }",
        "limits.single_face.faces = { max = 2 }",
        "limits.exposure.highlights = { min = 255 }",
        "limits.exposure.clipped = { max = 0 }",
    ],
)
def test_a_limit_at_the_edge_of_the_possible_is_taken(line):
    assert profile(line).rules_sha256 != profile().rules_sha256


@pytest.mark.parametrize(
    "line",
    [
        "limits.exposure.highlights = { band = 1.234 }",
        "pose.yaw = 6",
        'waived = ["gaze"]',
        'background = "white"',
        "glasses_allowed = false",
        'file.formats = ["JPEG"]',
        "crop = { width = 300, height = 400, eye_line = 0.4 }",
    ],
)
def test_a_changed_rule_changes_the_hash_whatever_the_name(line):
    assert (
        profile(f'name = "schengen"\n{line}', "schengen").rules_sha256
        != builtin_profile("schengen").rules_sha256
    )


def test_the_hash_follows_the_rules_alone():
    one = profile(
        'waived = ["gaze", "glasses"]\nlimits = { gaze.angle.max = 9, exposure.highlights.min = 9 }'
    )
    other = profile(
        'name = "b"\ntitle = "B"\nversion = 9\nsourcing = "none"\nwaived = ["glasses", "gaze", "gaze"]\n'
        "limits = { exposure.highlights.min = 9.0, gaze.angle.max = 9 }"
    )

    assert one.rules_sha256 == other.rules_sha256 == pickle.loads(pickle.dumps(one)).rules_sha256


@pytest.mark.parametrize(
    ("change", "same"), [({"band": 1.234}, False), ({"source": "Reworded.", "about": "It."}, True)]
)
def test_the_hash_covers_the_default_limits_but_not_their_prose(monkeypatch, change, same):
    before, default_limits = profile().rules_sha256, profile_module._default_limits
    monkeypatch.setitem(DEFAULTS["gaze"], "angle", structs.replace(DEFAULTS["gaze"]["angle"], **change))
    monkeypatch.setattr(profile_module, "_default_limits", default_limits.__wrapped__)

    assert (profile().rules_sha256 == before) is same


def test_a_profile_with_limits_prints_as_ascii_and_reads_back():
    own = profile('title = "35×45 مم 🛂"\nlimits.head_height.height.band = 0.02\nlimits.gaze.angle.max = inf')

    assert profile_text(own).isascii()
    assert parse_profile(profile_text(own)) == own


@pytest.mark.parametrize("encoding", ["ascii", "cp1252"])
def test_a_profile_printed_under_any_locale_reads_back(tmp_path, encoding):
    command = [sys.executable, "-m", "passframe", "profiles", "schengen"]
    printed = subprocess.check_output(command, env=os.environ | {"PYTHONIOENCODING": encoding})
    (tmp_path / "copy.toml").write_bytes(printed)

    assert load_profile(tmp_path / "copy.toml") == builtin_profile("schengen")
    assert builtin_profile("schengen").rules_sha256.encode() in printed


def test_an_offices_folder_adds_its_files_by_their_stems(tmp_path):
    (tmp_path / "Booth.TOML").write_text('extends = "uk"\nname = "uk"\nglasses_allowed = false')
    for ignored in ("README.md", ".booth.toml"):
        (tmp_path / ignored).write_text("not a profile")

    office = Profiles(tmp_path)

    assert office.names == (*profile_names(), "booth")
    assert (office.named(" BOOTH").name, office.named("booth").glasses_allowed) == ("booth", False)
    assert office.named("uk") == Profiles().named("uk") == builtin_profile("uk")
    with pytest.raises(BadInputError, match="us-infant, booth"):
        office.named("../booth")


@pytest.mark.parametrize(
    ("file", "text", "named"), [("Schengen.toml", 'extends = "icao"', "is taken"), ("a.toml", "[", "a.toml")]
)
def test_a_folder_with_a_bad_or_shadowing_profile_is_refused(tmp_path, file, text, named):
    (tmp_path / file).write_text(text)

    with pytest.raises(BadInputError, match=named):
        Profiles(tmp_path)


def test_a_profile_is_given_by_name_by_path_or_as_itself(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("uk", "own.toml"):
        (tmp_path / name).write_text('extends = "us"')

    assert load_profile(load_profile("uk")) is builtin_profile("uk")
    assert [load_profile(path).background for path in ("./uk", "own.toml", tmp_path / "uk")] == ["white"] * 3
    with pytest.raises(BadInputError, match=r"gone\.toml"):
        load_profile("gone.toml")


CROP = "crop = {{ width = {}, height = 400, eye_line = {}, print_mm = [{}, {}] }}"


@pytest.mark.parametrize(
    ("line", "taken", "refused"),
    [
        (CROP.format("%s", 0.4, 35, 45), (64, 6000), (63, 6001)),
        (CROP.format(300, "%s", 35, 45), (0.1, 0.95), (0.09, 0.96)),
        (CROP.format(300, 0.4, "%s", 45), (10, 100), (9.9, 100.1)),
        (CROP.format(300, 0.4, 35, "%s"), (10, 100), (9.9, 100.1)),
        ("pose.yaw = %s", (0.1, 45), (0, 45.1)),
        ("version = %s", (0, 2**31 - 1), (-1, 2**31)),
        ('name = "%s"', ("a", "a" * 64), ("", "a" * 65)),
    ],
)
def test_a_key_takes_its_whole_range_and_no_more(line, taken, refused):
    assert all(profile(line % value) for value in taken)
    for value in refused:
        with pytest.raises(BadInputError):
            profile(line % value)


def test_an_angle_is_allowed_either_way():
    assert profile("pose.yaw = 7").rule("frontal_pose", "yaw").limit == Limit(-7, 7)


@pytest.mark.parametrize(("usual", "without_landmarks"), [(0, 9), (9, 0)])
def test_a_limit_must_be_passable_with_either_engine(monkeypatch, usual, without_landmarks):
    line = Default(
        min=usual, without_landmarks=Bounds(min=without_landmarks), range=(0, 1), unit="", about="", source=""
    )
    monkeypatch.setitem(DEFAULTS["gaze"], "angle", line)

    with pytest.raises(BadInputError, match="no photo could pass"):
        parse_profile('extends = "icao"\nlimits.gaze.angle.band = 0')


def test_only_a_profile_with_an_upper_age_is_a_childs():
    assert [profile(line).for_children for line in ("", "ages = { max = 5 }")] == [False, True]
