import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from passframe.common.crop_plan import plan_crop
from passframe.common.detection import Source
from passframe.common.face import Eyes, Face, Pose
from passframe.common.framing import placement
from passframe.common.geometry import Box, Point, Transform
from passframe.common.profiles import builtin_profile, profile_names
from passframe.common.view import View
from passframe.services.detector.head import head_of

points = st.builds(Point, st.floats(-2000, 2000), st.floats(-2000, 2000))
transforms = st.builds(Transform.placing, points, points, st.floats(0.05, 20), st.floats(-180, 180))


@given(transforms, transforms, points)
def test_transforms_compose_and_invert(first, second, point):
    both = first.then(second)

    assert both.point(point) == pytest.approx(second.point(first.point(point)), abs=1e-6)
    assert both.inverse.points(both.points(np.array([point])))[0] == pytest.approx(point, abs=1e-6)


@given(transforms)
def test_a_transform_never_mirrors_and_is_recovered_from_its_points(transform):
    corners = Box(0, 0, 3, 5).corners

    assert np.linalg.det(transform.matrix[:, :2]) > 0
    assert Transform.fitting(corners, transform.points(corners)).matrix == pytest.approx(
        transform.matrix, abs=1e-6
    )


@given(points, points)
def test_levelling_puts_the_eyes_level_and_in_order(left, right):
    eyes = Eyes(left, right)
    assume(eyes.distance > 1)

    level = eyes.levelling(60, (120, 144))

    assert [*level.point(left), *level.point(right)] == pytest.approx([90, 144, 150, 144], abs=1e-6)


@given(st.integers(60, 140), st.integers(60, 140), st.floats(0.15, 2), st.floats(-180, 180))
def test_a_warped_view_knows_where_a_spot_went(x, y, scale, degrees):
    rows, columns = np.mgrid[:201, :203]
    spot = (255 * np.exp(-((columns - x) ** 2 + (rows - y) ** 2) / 200)).astype(np.uint8)
    view = View(spot, Transform()).cut(Box(10, 13, 190, 187), grid=8)

    warped = view.warp(
        Transform.placing(Point(100, 100), Point(200, 200), scale, degrees), (400, 400), fill=0
    )

    rows, columns = np.mgrid[:400, :400]
    centre = [np.average(axis, weights=warped.pixels) for axis in (columns, rows)]
    assert centre == pytest.approx(warped.locate(np.array([x, y])), abs=0.2)


@given(st.sampled_from(profile_names()), st.floats(20, 400), st.floats(-180, 180))
def test_with_room_to_spare_a_planned_crop_meets_its_limits(name, distance, roll):
    place = Transform.placing(Point(0, 0), Point(4000, 4000), distance, roll)
    eyes, profile = Eyes(place.point(Point(-0.5, 0)), place.point(Point(0.5, 0))), builtin_profile(name)
    pose = Pose(0, 0, roll)
    face = Face(Box(0, 0, 1, 1), eyes, pose, head_of(eyes, pose, None, None), 1, None)

    frame = plan_crop(face, Source(8000, 8000, "RAW", 0), profile)

    assert frame.missing == 0
    for measure, value in placement(face, frame, profile).items():
        assert getattr(profile.geometry, measure).margin(value) > 0
