"""Separates the person from the background."""

from pathlib import Path

import cv2
import numpy as np

from passframe.common.arrays import Pixels
from passframe.common.detection import Source
from passframe.common.face import Eyes
from passframe.common.geometry import Box, Point, Transform
from passframe.common.model_files import Model, read_model
from passframe.common.view import View
from passframe.services.detector.graph_edits import with_input_size
from passframe.services.detector.network import Network

_SIDE = 256
# Under half the work of the network's own 256×256. At 128×160, cluttered walls leak into the mask.
_MASK_SIZE = (160, 192)
# In eye distances from between the eyes: holds the loosest crop, the US one with its head at 50 %.
_REACH = Box(-4.0, -3.8, 8.0, 8.8)


def scene_view(view: View, source: Source, eyes: Eyes) -> View:
    """What lies around the head in the picture, turned by whole quarters to stand upright."""
    picture = source.picture
    eyes = eyes.moved(picture.transform)
    turned = Transform.placing(eyes.midpoint, Point(0, 0), 1 / eyes.distance, -90 * round(eyes.roll / 90))
    upright = picture.transform.then(turned)
    photo = Box.around(turned.points(picture.box.corners))
    area = photo.intersection(_REACH)
    scale = _SIDE / max(area.width, area.height)
    transform = upright.then(Transform.placing(Point(area.left, area.top), Point(-0.5, -0.5), scale))
    return view.warp(transform, (max(int(area.width * scale), 1), max(int(area.height * scale), 1)))


class Segmenter:
    def __init__(self, model_dir: Path | None) -> None:
        self._network = Network(with_input_size(read_model(Model.PERSON, model_dir), _MASK_SIZE))

    def person(self, view: View) -> Pixels:
        (mask,) = self._network.run(cv2.resize(view.pixels, _MASK_SIZE))
        return cv2.resize((mask[..., 0] * 255).astype(np.uint8), view.size)
