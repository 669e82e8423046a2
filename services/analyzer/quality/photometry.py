"""The components that are read from luminance and colour. Lengths are those of OFIQ's aligned face."""

import cv2
import numpy as np

from passframe.common.arrays import Floats, Mask, Pixels
from passframe.common.detection import Scene
from passframe.common.face import LOWER_LIP, UPPER_LIP, Face, Landmarks
from passframe.common.view import View
from passframe.services.analyzer.colour import LINEAR, Levels, lab
from passframe.services.analyzer.wall import SURELY_WALL

_EYE_DISTANCE = 113
_FACE_SIZE, _FACE_MIDPOINT = (340, 400), (170, 140)
_CHEEK_SIDE = int(0.3 * _EYE_DISTANCE)
_WALL_EYE_DISTANCE, _WALL_SIZE, _WALL_MIDPOINT = 81, (354, 295), (177, 197)
_DARKEST, _LIGHTEST = slice(0, 26), slice(247, 256)  # under- and overexposed levels
_NATURAL_LOW, _NATURAL_HIGH = np.array((5, 5)), np.array((25, 35))  # of skin's a* and b*
_UNNATURAL = 100.0  # the value for skin that is green or blue
_LUMINANCE = np.array([(0.2126, 0.7152, 0.0722)], np.float32) * 255  # of linear sRGB
# A pixel of the coarse person mask, in pixels of the wall; OFIQ erodes its finer mask by 4.
_MASK_FRINGE = np.ones((9, 9), np.uint8)


def face_values(closeup: View, face: Face, landmarks: Landmarks) -> dict[str, float]:
    aligned = closeup.warp(face.eyes.levelling(_EYE_DISTANCE, _FACE_MIDPOINT), _FACE_SIZE)
    luminance = _luminance(aligned.pixels)
    mesh = aligned.locate(landmarks.mesh)
    region = _hull(mesh, luminance.shape) & _shown(closeup, aligned)
    if not region.any():
        return {}
    shares = Levels(luminance[region]).shares.astype(float)
    levels = np.linspace(0, 1, len(shares))
    mean = shares @ levels
    present = shares[shares > 0]
    values = {
        "LuminanceMean": mean,
        "LuminanceVariance": shares @ (levels - mean) ** 2,
        "UnderExposurePrevention": shares[_DARKEST].sum(),
        "OverExposurePrevention": shares[_LIGHTEST].sum(),
        "DynamicRange": present @ np.log2(1 / present),
    }
    left, right = (region & cheek for cheek in _cheeks(mesh, luminance.shape))
    if left.any() and right.any():
        overlap = np.minimum(Levels(luminance[left]).shares, Levels(luminance[right]).shares)
        values["IlluminationUniformity"] = overlap.sum()
        values["NaturalColour"] = _unnaturalness(aligned.pixels[left | right].mean(axis=0))
    return values


def background_values(scene: Scene, face: Face) -> dict[str, float]:
    if scene.person is None:
        return {}
    placing = face.eyes.levelling(_WALL_EYE_DISTANCE, _WALL_MIDPOINT)
    person = View(scene.person, scene.view.transform).warp(placing, _WALL_SIZE, fill=255).pixels
    wall = cv2.dilate(person, _MASK_FRINGE) < SURELY_WALL
    if not wall.any():
        return {}
    luminance = _luminance(scene.view.warp(placing, _WALL_SIZE).pixels)
    across = cv2.Scharr(luminance, cv2.CV_32F, 1, 0)
    down = cv2.Scharr(luminance, cv2.CV_32F, 0, 1)
    return {"BackgroundUniformity": np.hypot(across[wall], down[wall]).mean()}


def _luminance(pixels: Pixels) -> Pixels:
    linear = cv2.LUT(pixels, LINEAR.astype(np.float32))
    return cv2.convertScaleAbs(cv2.transform(linear, _LUMINANCE))


def _hull(points: Floats, shape: tuple[int, ...]) -> Mask:
    inside = np.zeros(shape, np.uint8)
    cv2.fillConvexPoly(inside, cv2.convexHull(points.round().astype(np.int32)), 1)
    return inside.view(np.bool_)


def _shown(closeup: View, aligned: View) -> Mask:
    """The aligned pixels that the photo holds; the rest only repeat its edge."""
    width, height = closeup.size
    corners = np.array([(0, 0), (width - 1, 0), (width - 1, height - 1), (0, height - 1)], float)
    return _hull(aligned.locate(closeup.transform.inverse.points(corners)), aligned.pixels.shape[:2])


def _cheeks(mesh: Floats, shape: tuple[int, ...]) -> tuple[Mask, Mask]:
    """A square outside each eye, starting halfway down to the mouth."""
    middle, eye_line = _FACE_MIDPOINT
    mouth_line = mesh[UPPER_LIP + LOWER_LIP, 1].mean()
    top = int((eye_line + mouth_line) / 2)
    rows = slice(top, top + _CHEEK_SIDE)
    left_eye, right_eye = middle - _EYE_DISTANCE // 2, middle + _EYE_DISTANCE // 2
    left, right = np.zeros((2, *shape), np.bool_)
    left[rows, left_eye - _CHEEK_SIDE : left_eye] = True
    right[rows, right_eye : right_eye + _CHEEK_SIDE] = True
    return left, right


def _unnaturalness(colour: Floats) -> float:
    """How far the colour's a* and b* lie outside those of skin."""
    chroma = lab(colour)[1:]
    if (chroma < 0).any():
        return _UNNATURAL
    return float(np.linalg.norm(chroma - chroma.clip(_NATURAL_LOW, _NATURAL_HIGH)))
