"""What each member of an ensemble sees in many photos, beside the truth."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from passframe.common.arrays import Floats, Mask
from passframe.services.analyzer.checks.subject.ensemble import Ensemble
from passframe.services.analyzer.checks.subject.eyes_open import EYE
from passframe.services.analyzer.checks.subject.frontal_pose import PITCH, YAW
from passframe.services.analyzer.checks.subject.gaze import GAZE_ACROSS, GAZE_UP
from passframe.services.analyzer.checks.subject.mouth_closed import MOUTH
from passframe.services.analyzer.checks.subject.neutral_expression import SMILE
from passframe.services.analyzer.checks.subject.patches import Eye
from training.subject.cases import Case

ENSEMBLES: tuple[Ensemble[Any], ...] = (YAW, PITCH, EYE, MOUTH, SMILE, GAZE_ACROSS, GAZE_UP)


@dataclass(frozen=True, eq=False)
class Table:
    """One row for each face or eye."""

    sights: dict[str, Floats]  # by member, for the members that could see every row
    truth: Floats
    dataset: Floats
    file: Floats
    synthesised: Mask

    def readings(self, ensemble: Ensemble[Any]) -> dict[str, Floats]:
        return {name: ensemble.model(name)(sights) for name, sights in self.sights.items()}


@dataclass
class Collector:
    _rows: dict[str, list[tuple[Any, ...]]] = field(default_factory=lambda: defaultdict(list))

    def add(self, case: Case) -> None:
        facts = case.sample.dataset, case.sample.labels["file"], bool(case.fault)
        known: dict[tuple[Any, Any], Any] = {}  # ensembles share features: work them out and hold them once
        for ensemble in ENSEMBLES:
            for seen, truth in _subjects(ensemble, case):
                for member in ensemble.members.values():
                    if (member.look, seen) not in known:
                        known[member.look, seen] = member.look(seen)
                sights = [known[member.look, seen] for member in ensemble.members.values()]
                self._rows[ensemble.name].append((sights, float(truth), *facts))

    def table(self, ensemble: Ensemble[Any]) -> Table:
        sights, *columns = zip(*self._rows[ensemble.name], strict=True)
        by_member = zip(ensemble.members, zip(*sights, strict=True), strict=True)
        seeing = {name: np.array(rows) for name, rows in by_member if all(row is not None for row in rows)}
        return Table(seeing, *map(np.array, columns))


def _subjects(ensemble: Ensemble[Any], case: Case) -> Iterator[tuple[Any, float]]:
    if ensemble is EYE:
        subjects = zip(("left_eye", "right_eye"), Eye.pair(case.sitter), strict=True)
    else:
        subjects = [(ensemble.name, case.sitter)]
    return ((seen, case.truth[key]) for key, seen in subjects if key in case.truth)
