"""Follows "Adding an encoder" in docs/architecture.md, step by step."""

import cv2
import numpy as np
import pytest

import passframe
from passframe.common.errors import BadInputError
from passframe.services.matcher import encoders
from passframe.services.matcher.calibration import Calibration
from tests.support import astronaut, hopper


class Thumbnail:
    name = "thumbnail"
    dimension = 12 * 16
    fingerprint = "1" * 64
    calibration = Calibration()

    def encode(self, portrait):
        small = cv2.resize(portrait.grey.pixels, (12, 16), interpolation=cv2.INTER_AREA)
        return small.ravel().astype(np.float32) / 255

    def export(self):
        return b"thumbnail-1"


def test_a_new_kind_makes_a_gallery_that_opens_again(tmp_path, monkeypatch):
    monkeypatch.setitem(encoders.BUILT_IN, "thumbnail", lambda model_dir: Thumbnail())
    monkeypatch.setitem(encoders.RESTORERS, b"thumbnail-1", lambda content, model_dir: Thumbnail())
    gallery = passframe.Gallery(tmp_path / "gallery", encoder="thumbnail")
    gallery.enroll(hopper(), "grace")
    gallery.enroll(astronaut(), "eileen")

    found = passframe.Gallery(tmp_path / "gallery").identify(hopper())

    assert (found.encoder, found.candidates[0].id) == ("thumbnail", "grace")


def test_a_kind_from_a_later_release_is_named_as_such():
    with pytest.raises(BadInputError, match="its kind is not one that this release knows"):
        encoders.restore_encoder(Thumbnail().export())


def test_no_kind_hides_another():
    signatures = list(encoders.RESTORERS)

    assert [one for one in signatures for other in signatures if one.startswith(other)] == signatures
