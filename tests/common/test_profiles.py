from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

import passframe
from passframe.common.errors import BadInputError
from passframe.common.profiles import (
    builtin_profile,
    load_profile,
    parse_profile,
    profile_names,
    profile_text,
)
from tests.support import hopper


@pytest.mark.parametrize("name", profile_names())
def test_a_printed_profile_reads_back_the_same(name):
    assert parse_profile(profile_text(builtin_profile(name))) == builtin_profile(name)


def test_an_own_profile_changes_only_what_it_names(tmp_path):
    (file := tmp_path / "booth.toml").write_text('extends = "UK"\r\n[pose]\r\nyaw = 9\r\n', "utf-8-sig")

    own, uk = load_profile(str(file)), builtin_profile("uk")

    assert (own.name, own.pose.yaw, own.pose.pitch, own.geometry) == ("booth", 9, uk.pose.pitch, uk.geometry)


@pytest.mark.parametrize(
    ("line", "named"),
    [
        ("geometry.head_hieght = { min = 0.5 }", "head_hieght"),
        ("geometry.head_height = { min = 0.9, max = 0.5 }", "above max"),
        ("geometry.head_height = {}", "needs a min or a max"),
        ('pose.yaw = "five"', "pose.yaw"),
        ('waived = ["smile"]', "smile"),
        ('waived = ["single_face"]', "cannot be waived"),
        ("waived = [", "document"),
    ],
)
def test_a_bad_profile_names_its_fault(line, named):
    with pytest.raises(BadInputError, match=named):
        parse_profile(f'extends = "icao"\n{line}')


@pytest.mark.parametrize("name", ["atlantis", "../profiles/icao"])
def test_an_unknown_name_lists_the_known_ones(name):
    with pytest.raises(BadInputError, match="schengen"):
        builtin_profile(name)


@given(st.integers(0, 600), st.integers(0, 12), st.text(max_size=6))
def test_an_edited_profile_reads_or_is_refused_clearly(start, length, insert):
    text = profile_text(builtin_profile("us"))

    with suppress(BadInputError):
        assert parse_profile(text[:start] + insert + text[start + length :]).crop.width >= 64


def test_a_childs_profile_waives_what_the_rules_waive():
    waived = {
        finding.check for finding in passframe.check(hopper(), "uk-infant").findings if not finding.required
    }

    assert waived == {"gaze", "neutral_expression", "mouth_closed", "eyes_open"}


def test_no_break_spaces_and_quoted_numbers_mean_what_they_show():
    typed = parse_profile('extends =\xa0"uk"\nversion = "3"\n[pose]\nyaw = "7.5"')

    assert typed == parse_profile('extends = "uk"\nversion = 3\n[pose]\nyaw = 7.5')


@pytest.mark.parametrize(
    ("lines", "uncropped"),
    [
        ("", True),
        ("file.bytes.max = 100_000", False),
        ("file = { bytes.max = 100_000, uncropped = true }", True),
    ],
)
def test_an_offices_own_file_rules_are_for_its_crop(lines, uncropped):
    assert parse_profile(f'extends = "uk"\n{lines}').file.uncropped is uncropped
