"""What the probes of several ensembles read: network activations, the mesh's shape, and gradients."""

from functools import cache

import cv2
import numpy as np

from passframe.common.arrays import Floats, Pixels
from passframe.services.analyzer.checks.subject.patches import Eye, face_patch, mouth_patch, once, shrunk
from passframe.services.analyzer.sitter import EYE_DISTANCE, Sitter

_CELL, _DIRECTIONS = 8, 12
_LOG_LEVELS = np.log(np.arange(256, dtype=np.float32) + 16)  # the offset quiets the noise in shadows


def mesh_activations(sitter: Sitter) -> Floats | None:
    landmarks = sitter.face.landmarks
    return landmarks.face_features if landmarks else None


def iris_activations(eye: Eye) -> Floats | None:
    landmarks = eye.sitter.face.landmarks
    return landmarks.eye_features[eye.side] if landmarks else None


def both_irises(sitter: Sitter) -> Floats | None:
    """The iris network's activations for the two eyes, added. It also sees the brows."""
    landmarks = sitter.face.landmarks
    return landmarks.eye_features.sum(axis=0) if landmarks else None


def mesh_shape(sitter: Sitter) -> Floats | None:
    """Every point of the mesh, level, centred and in eye distances."""
    if sitter.face.landmarks is None or sitter.mesh is None:
        return None
    depth = sitter.face.landmarks.mesh[:, 2] * sitter.aligned.transform.scale
    shape = np.vstack([sitter.mesh.T, depth]).astype(np.float32)
    centred: Floats = (shape - shape.mean(axis=1, keepdims=True)).ravel() / EYE_DISTANCE
    return centred


@once
def face_gradients(sitter: Sitter) -> Floats:
    return _gradients(face_patch(sitter))


@once
def mouth_gradients(sitter: Sitter) -> Floats:
    return _gradients(mouth_patch(sitter))


@once
def brow_gradients(sitter: Sitter) -> Floats:
    return _gradients(cv2.resize(sitter.grey[48:132, 46:178], (88, 56), interpolation=cv2.INTER_AREA))


@once
def furrows(sitter: Sitter) -> Floats:
    """How deep the dark lines from the forehead to the eyes are, by place and direction, both sides as one.

    Depth is a share of the skin's own level, so that skin tone drops out.
    """
    skin = cv2.GaussianBlur(cv2.LUT(sitter.grey[32:128, 48:176], _LOG_LEVELS), (0, 0), 1.3)
    upright, level, twist = (cv2.Sobel(skin, -1, *order) for order in ((2, 0), (0, 2), (1, 1)))
    mean = (upright + level) / 2
    lines = np.maximum([upright, level, mean + twist, mean - twist], 0).reshape(-1, skin.shape[1])
    cells = np.log(shrunk(lines, _CELL) + 0.01).reshape(4, -1, skin.shape[1] // _CELL)
    mirrored = cells[[0, 1, 3, 2], :, ::-1]  # the two diagonals change places
    both: Floats = (cells + mirrored)[..., : cells.shape[2] // 2].ravel()
    return both


def eye_gradients(eye: Eye) -> Floats:
    gradients: Floats = _both_eyes_gradients(eye.sitter)[eye.side]
    return gradients


@once
def _both_eyes_gradients(sitter: Sitter) -> Floats:
    return np.array([_gradients(eye.patch) for eye in Eye.pair(sitter)])


def _gradients(patch: Pixels) -> Floats:
    """Dalal and Triggs's histograms of oriented gradients, which ignore brightness and contrast."""
    return np.sqrt(_descriptor(patch.shape[::-1]).compute(patch))


@cache
def _descriptor(size: tuple[int, int]) -> cv2.HOGDescriptor:
    block, cell = (2 * _CELL, 2 * _CELL), (_CELL, _CELL)
    return cv2.HOGDescriptor(
        size, block, cell, cell, _DIRECTIONS, _gammaCorrection=True, _signedGradient=True
    )
