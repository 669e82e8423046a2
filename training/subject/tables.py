"""What each member of an ensemble sees in many photos, beside the truth."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, fields
from typing import Any

import numpy as np

from passframe.common.arrays import Floats, Mask
from passframe.services.analyzer.checks.subject.ensemble import Ensemble
from passframe.services.analyzer.checks.subject.eyes_open import EYE
from passframe.services.analyzer.checks.subject.frontal_pose import PITCH, YAW
from passframe.services.analyzer.checks.subject.gaze import GAZE_ACROSS, GAZE_UP
from passframe.services.analyzer.checks.subject.mouth_closed import MOUTH
from passframe.services.analyzer.checks.subject.neutral_expression import FROWN, RAISED_BROWS, SMILE
from passframe.services.analyzer.checks.subject.patches import Eye
from passframe.services.analyzer.checks.subject.proportions import NEARNESS, STRETCH
from training.subject.cases import Case

POSE = (YAW, PITCH)
ENSEMBLES: tuple[Ensemble[Any], ...] = (
    *POSE,
    *(EYE, MOUTH, SMILE, FROWN, RAISED_BROWS, GAZE_ACROSS, GAZE_UP, STRETCH, NEARNESS),
)
_BLOCK = 500  # rows that a model reads at once


@dataclass(frozen=True, eq=False)
class Table:
    """One row for each face or eye. A synthesised fault's row follows that of the photo it was made on."""

    sights: dict[str, Floats]  # by member, for the members that could see every row
    truth: Floats  # NaN for an unknown angle
    dataset: Floats
    person: Floats
    copy: Floats
    synthesised: Mask
    ethnicity: Floats  # FairFace's groups, for its adults; else empty
    sex: Floats  # likewise
    child: Mask

    def readings(self, ensemble: Ensemble[Any]) -> dict[str, Floats]:
        starts = range(0, len(self.truth), _BLOCK)
        return {
            name: np.concatenate([ensemble.model(name)(sights[start : start + _BLOCK]) for start in starts])
            for name, sights in self.sights.items()
        }

    @property
    def origin(self) -> Floats:
        """For each row, the nearest real one at or before it."""
        return np.maximum.accumulate(np.where(self.synthesised, 0, np.arange(len(self.truth))))

    @property
    def known(self) -> "Table":
        """Without the faces whose angle is unknown, and the turns that were made from them."""
        rows = np.isfinite(self.truth) & np.isfinite(self.truth[self.origin])
        if rows.all():
            return self
        columns = (getattr(self, column.name)[rows] for column in fields(self)[1:])
        return Table({name: sights[rows] for name, sights in self.sights.items()}, *columns)


@dataclass
class Collector:
    ensembles: Sequence[Ensemble[Any]] = ENSEMBLES
    _rows: dict[str, list[tuple[Any, ...]]] = field(default_factory=lambda: defaultdict(list))

    def add(self, case: Case) -> None:
        sample = case.sample
        grouped = sample.dataset == "fairface" and not sample.child
        groups = (sample.labels["ethnicity"], sample.sex) if grouped else ("", "")
        facts = sample.dataset, sample.person, case.copy, bool(case.fault), *groups, sample.child
        known: dict[tuple[Any, Any], Any] = {}  # ensembles share features: work them out and hold them once
        for ensemble in self.ensembles:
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
    truth = case.truth
    # FairFace shows how groups differ, and faces at rest are turned by known angles.
    if ensemble in POSE and not case.fault and (case.sample.dataset == "fairface" or truth.get("frown") == 0):
        truth = {ensemble.name: math.nan} | truth
    if ensemble is EYE:
        subjects = zip(("left_eye", "right_eye"), Eye.pair(case.sitter), strict=True)
    else:
        subjects = [(ensemble.name, case.sitter)]
    return ((seen, truth[key]) for key, seen in subjects if key in truth)
