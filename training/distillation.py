"""Teaches a texture basis some of what a network knows about faces.

The sets name too few people twice to show what stays the same in a face. A network's template shows it for
any single photo, so the extra axes are the linear estimate of that template from the texture.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from passframe.common.arrays import Floats
from passframe.services.matcher.encoders.basis import Basis
from passframe.services.matcher.encoders.retakes import retake
from passframe.services.matcher.encoders.texture import Texture
from passframe.services.matcher.portrait import Portrait

# Chosen on LFW's calibration people. 56 or 96 axes, or 1.5 times the weight, cost 1 to 4 points of rank-1.
TAUGHT_AXES = 70
_WEIGHT = 1.0  # the taught axes' total spread, over that of the basis's own
_RIDGE = 0.2  # of the mean variance; 0.1 to 0.3 did equally well
_RETAKEN_EVERY = 3  # such photos are also shown relit and blurred, with the same answer


def taught(basis: Basis, portraits: Sequence[Portrait], templates: Floats, seed: int = 0) -> Basis:
    """The basis with `TAUGHT_AXES` more axes. `templates` are the network's, of these portraits."""
    rng = np.random.default_rng(seed)
    texture = Texture(basis.mean_mesh)
    retakes = [texture(retake(portrait, rng)) for portrait in portraits[::_RETAKEN_EVERY]]
    vectors = np.array([texture(portrait) for portrait in portraits] + retakes)
    mean = vectors.mean(axis=0)
    vectors -= mean
    targets = _whitened(np.concatenate([templates, templates[::_RETAKEN_EVERY]]))
    scatter = vectors.T @ vectors
    scatter[np.diag_indices(len(scatter))] += _RIDGE * scatter.diagonal().mean()
    axes = np.linalg.solve(scatter, vectors.T @ targets).T
    own_spread = np.linalg.norm(vectors @ basis.axes.T.astype(np.float32))
    axes *= _WEIGHT * own_spread / np.linalg.norm(vectors @ axes.T)
    axes = axes.astype(np.float16)
    offset = np.concatenate([basis.offset, axes @ mean])
    return replace(basis, axes=np.concatenate([basis.axes, axes]), offset=offset)


def _whitened(templates: Floats) -> Floats:
    """Their leading components, each with the same variance."""
    left, _, _ = np.linalg.svd(templates - templates.mean(axis=0), full_matrices=False)
    return left[:, :TAUGHT_AXES]
