"""A photo that passes as it is must give its crop, and pass as cropped, anywhere in a profile's range."""

from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from passframe.common.crop_plan import plan_crop
from passframe.common.face import Head
from passframe.common.framing import placement_error
from passframe.common.geometry import Transform
from passframe.common.profiles import builtin_profile, profile_names
from tests.analyzer.made_up import detection, finding

PLACEMENTS = {
    "head_vertical_position": "eye_line",
    "head_horizontal_position": "centre",
    "head_width": "head_width",
    "head_height": "head_height",
}
PLACE = st.one_of(st.sampled_from([0.0, 1.0]), st.floats(0, 1))  # the ends are where it breaks


def outcomes(seen, profile):
    return {finding(check, seen, profile).outcome for check in (*PLACEMENTS, "image_format")}


def finished(profile, places, shape, roll):
    """Each place runs from 0 to 1 across the range that passes."""
    shares = {}
    for (check, name), place in zip(PLACEMENTS.items(), places, strict=True):
        limit = getattr(profile.geometry, check)
        band = 1.01 * placement_error(check, limit)
        shares[name] = limit.low + band + place * (limit.high - limit.low - 2 * band)
    rules, height = profile.file, profile.crop.height
    width = round(height * (rules.aspect.low + shape * (rules.aspect.high - rules.aspect.low)))
    width = int(min(max(width, rules.width.low), rules.width.high))
    seen = detection((width, height), roll=roll, byte_count=int(min(230_000, rules.bytes.high)), **shares)
    eyes = seen.face.eyes
    tilt = Transform.placing(eyes.midpoint, eyes.midpoint, 1, roll)
    head = Head(*map(tilt.point, vars(seen.face.head).values()))
    return replace(seen, face=replace(seen.face, eyes=eyes.moved(tilt), head=head))


@pytest.mark.parametrize("name", [name for name in profile_names() if name != "token"])
@settings(max_examples=25)
@given(st.tuples(*[PLACE] * 4), PLACE, st.sampled_from([0, 0.3, -2, 6]))
def test_what_passes_as_it_is_passes_as_cropped(name, places, shape, roll):
    profile = builtin_profile(name)
    seen = finished(profile, places, shape, roll)

    frame = plan_crop(seen.face, seen.source, profile)

    if outcomes(seen, profile) == {"pass"}:  # a large head high in the frame loses its crown
        assert frame.missing == 0
        assert outcomes(replace(seen, frame=frame), profile) == {"pass"}
        assert min(profile.file.width.margin(frame.width), profile.file.height.margin(frame.height)) >= 0


@pytest.mark.parametrize(("head_height", "fits"), [(0.78, True), (0.81, True), (0.82, False)])
def test_a_head_that_fails_as_too_large_has_no_crop(head_height, fits):
    seen = detection((827, 1063), head_height=head_height)

    assert (plan_crop(seen.face, seen.source, builtin_profile("schengen")).missing == 0) is fits


def test_a_crop_keeps_the_profiles_shape_where_it_can():
    sizes = [
        (frame.width, frame.height)
        for seen in (detection((790, 1063), head_height=height) for height in (0.74, 0.78))
        for frame in [plan_crop(seen.face, seen.source, builtin_profile("schengen"))]
    ]

    assert sizes == [(827, 1063), (790, 1063)]
