"""dlib as the oracle and peer of `resnet`. It needs the extra `oracles`."""

import shutil
from functools import cache
from importlib.metadata import distribution
from pathlib import Path

import numpy as np

from passframe.common.arrays import Floats, Pixels
from passframe.common.model_files import Model
from training.datasets import ROOT


def model_file(name: str = Model.RESNET.file_name) -> Path:
    # Not imported: the package needs pkg_resources, which setuptools has dropped.
    return Path(
        str(distribution("face-recognition-models").locate_file(f"face_recognition_models/models/{name}"))
    )


def model_dir() -> Path:
    """A folder for `load_encoder("resnet", ...)`, so that benchmarks need no download."""
    folder = ROOT / ".cache" / "resnet"
    folder.mkdir(parents=True, exist_ok=True)
    shutil.copy(model_file(), folder)
    return folder


def chip(pixels: Pixels) -> Pixels:
    """dlib's own crop of the face nearest the middle, as in its LFW test."""
    import dlib

    finder, marker, _ = _models()
    height, width = pixels.shape[:2]
    middle = dlib.rectangle(width * 3 // 10, height * 3 // 10, width * 7 // 10, height * 7 // 10)
    boxes = [box for box in finder(pixels, 0) if not box.intersect(middle).is_empty()] or [middle]
    box = max(boxes, key=lambda box: box.intersect(middle).area())
    return dlib.get_face_chip(pixels, marker(pixels, box), size=150, padding=0.25)


def template(face_chip: Pixels) -> Floats:
    return np.array(_models()[2].compute_face_descriptor(face_chip))


@cache
def _models():
    import dlib

    marker = dlib.shape_predictor(str(model_file("shape_predictor_5_face_landmarks.dat")))
    return dlib.get_frontal_face_detector(), marker, dlib.face_recognition_model_v1(str(model_file()))
