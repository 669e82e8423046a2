"""Each fused ensemble against each of its members alone, on test people."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from benchmarks.accuracy.subject import real_cases
from benchmarks.accuracy.trial import unseen_photos
from passframe.common.arrays import Floats
from passframe.evaluation.det import equal_error_rate
from passframe.services.analyzer.checks.subject.ensemble import Ensemble
from training.faults import eyes
from training.fusion import fused
from training.subject.cases import Case, sitter_in
from training.subject.tables import ENSEMBLES, Collector, Table

_SMALLEST_TURN, _SMALLEST_GLANCE = 15, 10  # degrees: the hardest faults of each kind


def _glances() -> Iterator[Case]:
    """London's test people, with their eyes turned in the way that training never saw."""
    for photo in unseen_photos():
        for axis, name in enumerate(("gaze_across", "gaze_up")):
            for degrees in (-_SMALLEST_GLANCE, _SMALLEST_GLANCE):
                face = photo.detection.require_face()
                if sitter := sitter_in(
                    eyes.turn(photo.pixels, face, eyes.eyeball_slid, degrees * np.eye(2)[axis])
                ):
                    yield Case(photo.sample, sitter, {name: degrees}, fault="glancing")


def _rows(ensemble: Ensemble[Any], table: Table) -> Floats:
    chosen = {"yaw": "pointing04", "pitch": "pointing04", "smile": "genki4k"}.get(ensemble.name)
    if ensemble.name.startswith("gaze"):
        chosen = "london"
    return np.flatnonzero(
        ((table.dataset == chosen) | (chosen is None)) & (np.abs(table.truth) <= _SMALLEST_TURN)
    )


def _eer(readings: Floats, truth: Floats) -> float:
    """For an angle, the mean over its two directions."""
    rising = readings * np.sign(np.corrcoef(readings, truth)[0, 1])
    signs = np.unique(np.sign(truth[truth != 0]))
    return float(
        np.mean([equal_error_rate(-s * rising[truth == 0], -s * rising[s * truth > 0]) for s in signs])
    )


def main() -> None:
    collector = Collector()
    for case in (*real_cases(), *_glances()):
        collector.add(case)
    print(
        "| Ensemble | Good / bad | Fused EER | Members that vote: EER (weight) | The rest: EER |\n"
        + "|---" * 5
        + "|"
    )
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
