"""Each fused ensemble against each of its members alone, on people who are in no member's training."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from benchmarks.accuracy.subject import STRETCHES, real_cases
from benchmarks.accuracy.trial import unseen_photos
from passframe.common.arrays import Floats, Pixels
from passframe.evaluation.det import equal_error_rate
from passframe.services.analyzer.checks.subject.ensemble import Ensemble
from training.clean import CleanPhoto
from training.faults import eyes, head
from training.fusion import fused
from training.subject.cases import Case, sitter_in
from training.subject.tables import ENSEMBLES, POSE, Collector, Table
from training.subject.truth import AT_CAMERA, UNDISTORTED, Truth

# The hardest faults of each kind.
_SMALLEST_TURN, _SMALLEST_GLANCE, _NEAR_CM = 15, 10, 30


def _versions(photo: CleanPhoto) -> Iterator[tuple[Pixels, Truth]]:
    """As it is, then with the faults of which no real photos are known."""
    face = photo.detection.require_face()
    yield photo.pixels, AT_CAMERA | UNDISTORTED
    for axis, name in enumerate(AT_CAMERA):
        for degrees in (-_SMALLEST_GLANCE, _SMALLEST_GLANCE):
            yield eyes.turn(photo.pixels, face, eyes.eyeball_slid, degrees * np.eye(2)[axis]), {name: degrees}
    for ratio in STRETCHES:
        yield head.stretched(photo.pixels, ratio), {"stretch": np.log(ratio)}
    yield head.retaken(photo.pixels, face, distance_cm=_NEAR_CM), {"nearness": 100 / _NEAR_CM}


def _rows(ensemble: Ensemble[Any], table: Table) -> Floats:
    dataset = "fairface" if ensemble.levels else "pointing04" if ensemble in POSE else "london"
    return np.flatnonzero((table.dataset == dataset) & (np.abs(table.truth) <= _SMALLEST_TURN))


def _eer(readings: Floats, truth: Floats) -> float:
    """For a signed quantity, the mean over its two directions."""
    rising = readings * np.sign(np.corrcoef(readings, truth)[0, 1])
    signs = np.unique(np.sign(truth[truth != 0]))
    return float(
        np.mean([equal_error_rate(-s * rising[truth == 0], -s * rising[s * truth > 0]) for s in signs])
    )


def main() -> None:
    collector = Collector()
    for case in real_cases():
        collector.add(case)
    for photo in unseen_photos():
        for pixels, truth in _versions(photo):
            if sitter := sitter_in(pixels):
                collector.add(Case(photo.sample, sitter, truth))
    print("| Ensemble | Good / bad | Fused | The team: EER (weight) | The rest |\n" + "|---" * 5 + "|")
    for ensemble in ENSEMBLES:
        table, fusion = collector.table(ensemble), ensemble.fusions.with_landmarks
        rows, readings = _rows(ensemble, table), table.readings(ensemble)
        truth = table.truth[rows]
        rates = {name: f"`{name}` {100 * _eer(values[rows], truth):.1f}" for name, values in readings.items()}
        voters = ", ".join(f"{rates.pop(name)} ({vote.weight:.2f})" for name, vote in fusion.votes.items())
        counts = f"{np.count_nonzero(truth == 0)} / {np.count_nonzero(truth)}"
        together = 100 * _eer(fused(fusion, readings)[rows], truth)
        print(f"| {ensemble.name} | {counts} | **{together:.1f}** | {voters} | {', '.join(rates.values())} |")


if __name__ == "__main__":
    main()
