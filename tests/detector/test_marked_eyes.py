"""Marks choose the face; the detector still measures it where it can."""

import numpy as np
import pytest

import passframe
from passframe.common.detection import DetectOptions
from passframe.common.face import Eyes
from passframe.common.photo import decode
from tests.records.samples import portrait
from tests.support import hopper


@pytest.mark.parametrize("order", [1, -1])
def test_eyes_marked_on_an_upside_down_photo_give_an_upright_crop(detector, order):
    photo = np.ascontiguousarray(portrait()[::-1, ::-1])
    eyes = detector.detect(photo).face.eyes

    crop = passframe.crop(photo, eyes=(eyes.image_left, eyes.image_right)[::order])

    assert abs(detector.detect(decode(crop.content)[1].pixels).face.pose.roll) < 2


@pytest.mark.parametrize(("slip", "refined"), [(2, True), (0.2, True), (0.3, False)], ids=str)
def test_a_mark_on_the_eye_is_refined_and_one_off_it_is_kept(detector, slip, refined):
    found = detector.detect(hopper()).face.eyes
    pixels = slip if slip > 1 else slip * found.distance
    marks = Eyes.marked(np.add(found.image_left, (0, pixels)), np.subtract(found.image_right, (0, 2)))

    face = detector.detect(hopper(), DetectOptions(eyes=marks)).face

    assert face.marked
    assert face.pose.roll == pytest.approx(found.roll if refined else marks.roll, abs=1)


def test_the_note_says_which_of_two_faces_was_cropped(detector):
    small = np.pad(hopper(), ((600, 300), (300, 300), (0, 0)), mode="edge")
    photo = np.hstack([portrait(), small])
    eyes = detector.detect(hopper()).face.eyes
    marks = np.add([eyes.image_left, eyes.image_right], (portrait().shape[1] + 300, 600))

    assert "the biggest was cropped" in passframe.crop(photo).warnings[-1]
    assert "the marked one was cropped" in passframe.crop(photo, eyes=marks.tolist()).warnings[-1]
