"""Fuses each check's members and sets its review band, on people whom neither member has seen."""

from collections.abc import Sequence

import numpy as np

from passframe.common.arrays import Floats
from passframe.common.profile import CheckName
from passframe.services.analyzer.checks.coverings.evidence import Fusions, members_of
from passframe.services.analyzer.checks.coverings.regions import NAMES
from passframe.services.analyzer.sitter import Sitter
from training.coverings.photos import Seen, truth_table
from training.fusion import fuse_classifiers, fused

# Shares of the clear photos that may go to review, and fail. Most are press photos and snapshots,
# which are harder than studio ones. Faces and heads get less, or beards and shaven heads are held.
_REVIEWED: dict[CheckName, float] = dict.fromkeys(NAMES, 0.015) | {
    "face_covered": 0.01,
    "head_covering": 0.01,
}
_FAILED = 0.002
# Where the classes lie far apart, the band still spans this part of the gap, for faults of unseen kinds.
_LOWEST_REVIEW, _LOWEST_FAIL = 0.3, 0.65
# These must hold their shares among people in clear glasses too, on whom their mistakes would fall.
_LENS_CHECKS = ("dark_lenses", "lens_flash", "heavy_frames", "frame_over_eyes")


def fit_scales(photos: Sequence[Seen]) -> tuple[Fusions, dict[str, dict[str, object]]]:
    """The fusions, and the changes to limits.toml."""
    sitters = [Sitter.of(photo.detection) for photo in photos]
    real = np.array([photo.paint is None for photo in photos])
    wearers = np.array([photo.truth["glasses"] is True for photo in photos])
    fusions, limits = Fusions({}, {}), {}
    for name, truth in zip(NAMES, truth_table(photos, NAMES).T, strict=True):
        faulty, clear = truth == 1, real & (truth == 0)
        # Real faults, where there are many, count for more than painted ones.
        worth = faulty * np.where(real, 1.0, 20 / np.count_nonzero(faulty & ~real))
        weights = worth / worth.sum() + clear / clear.sum()
        groups = [clear, clear & wearers] if name in _LENS_CHECKS else [clear]
        both = {member: [read(sitter) for sitter in sitters] for member, read in members_of(name).items()}
        alone = {"pixel_network": both["pixel_network"]}
        bands = []
        for table, readings in ((fusions.with_landmarks, both), (fusions.without_landmarks, alone)):
            fusion = fuse_classifiers(readings, faulty, weights=weights)
            index = fused(fusion, readings)
            table[name] = fusion
            bands.append(_band([index[group] for group in groups], _REVIEWED[name]))
        limits[f"{name}.evidence"] = bands[0] | {"without_landmarks": bands[1]}
    return fusions, limits


def _band(groups: list[Floats], reviewed: float) -> dict[str, object]:
    """The limit and the band, from the index of each group of clear photos."""
    review, fail = np.max([np.quantile(group, [1 - reviewed, 1 - _FAILED]) for group in groups], axis=0)
    review = max(review, _LOWEST_REVIEW)
    fail = max(fail, _LOWEST_FAIL, review + 0.1)
    return {"max": (review + fail) / 2, "band": (fail - review) / 2}
