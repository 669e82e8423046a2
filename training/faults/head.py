"""Takes a head again from another angle or distance, by casting rays at the relief that its mesh gives."""

import cv2
import numpy as np
from scipy.interpolate import LinearNDInterpolator
from scipy.spatial.transform import Rotation

from passframe.common.arrays import Floats, Pixels
from passframe.common.face import Face

EYE_DISTANCE_CM = 6.3  # an adult's
_EARS, _EYES = [234, 454], [33, 133, 263, 362]
_OUTLINE = [10, 297, 284, 389, 454, 361, 397, 379, 400, 152, 176, 150, 172, 132, 234, 162, 54, 67]
_SKULL, _CROWN = 1.3, 1.7  # the head's silhouette as a multiple of the face's outline, and upwards
_AIM = 0.45  # the camera points this many eye distances below the eyes: at the middle of the face
_CELLS = 20  # of the relief, in an eye distance
_DEPTHS = np.linspace(-1.2, 2.4, 25, dtype=np.float32)  # eye distances behind the eyes: where rays are tested


def retaken(
    pixels: Pixels, face: Face, yaw: float = 0, pitch: float = 0, distance_cm: float = np.inf
) -> Pixels:
    """Turn the head by these degrees, about the point between the ears, and bring the camera this near."""
    assert face.landmarks is not None
    level = face.eyes.levelling(midpoint=(0, -_AIM))
    mesh = face.landmarks.mesh
    depth = (mesh[:, 2] - mesh[_EYES, 2].mean()) / face.eyes.distance
    shape = np.column_stack([level.points(mesh), depth])
    pivot = shape[_EARS].mean(axis=0)
    height, width = pixels.shape[:2]
    columns, rows = (round(side * _CELLS / face.eyes.distance) for side in (width, height))
    across, down = (np.arange(columns) + 0.5) * width / columns, (np.arange(rows) + 0.5) * height / rows
    cells = np.dstack(np.meshgrid(across - 0.5, down - 0.5))
    screen = level.points(cells)
    # Each ray is a line, start + depth × direction, in the head's own unturned frame.
    turn = Rotation.from_euler("yx", (-yaw, -pitch), degrees=True).as_matrix()
    start = (np.dstack([screen, np.zeros((rows, columns))]) - pivot) @ turn + pivot
    direction = np.dstack([screen * EYE_DISTANCE_CM / distance_cm, np.ones((rows, columns))]) @ turn
    hits = _first_hits(start.astype(np.float32), direction.astype(np.float32), _relief(shape, pivot[2]))
    shifts = (level.inverse.points(hits) - cells).astype(np.float32)
    shifts = cv2.resize(cv2.GaussianBlur(shifts, (0, 0), 1), (width, height))  # or hidden edges are jagged
    places = shifts + np.dstack(np.meshgrid(np.arange(width), np.arange(height))).astype(np.float32)
    return cv2.remap(pixels, places[..., 0], places[..., 1], cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)


def stretched(pixels: Pixels, ratio: float) -> Pixels:
    """`ratio` times as wide for its height."""
    return cv2.resize(pixels, None, fx=ratio**0.5, fy=ratio**-0.5, interpolation=cv2.INTER_CUBIC)


def _relief(shape: Floats, back: float) -> Floats:
    """Depths over four eye distances each way. Round the face, they fall away to the plane of the ears."""
    middle = shape.mean(axis=0)
    outline = shape[_OUTLINE] - middle
    skull = middle + outline * np.where(outline[:, 1:2] < 0, (_SKULL, _CROWN, 1), _SKULL)
    skull[:, 2] = back
    points = np.vstack([shape, skull])
    axis = np.arange(-4 * _CELLS, 4 * _CELLS + 1) / _CELLS
    depths = LinearNDInterpolator(points[:, :2], points[:, 2], back)(*np.meshgrid(axis, axis))
    return cv2.GaussianBlur(depths.astype(np.float32), (0, 0), 0.8)


def _first_hits(start: Floats, direction: Floats, relief: Floats) -> Floats:
    """Where each ray first passes behind the relief."""
    behind = []
    for depth in _DEPTHS:
        x, y, z = np.moveaxis(start + depth * direction, 2, 0)
        places = (x + 4) * _CELLS, (y + 4) * _CELLS
        behind.append(z - cv2.remap(relief, *places, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE))
    gaps = np.array(behind)
    gaps[0], gaps[-1] = np.minimum(gaps[0], -1e-3), np.maximum(gaps[-1], 1e-3)  # every ray must cross
    step = (gaps > 0).argmax(axis=0)[None]
    before, after = (np.take_along_axis(gaps, index, 0)[0] for index in (step - 1, step))
    depths = _DEPTHS[step[0]] - (_DEPTHS[1] - _DEPTHS[0]) * after / (after - before)
    hits: Floats = start + depths[..., None] * direction
    return hits
