"""Named members, with the parameters and weights that `training.subject` learned for them."""

from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Generic

import msgspec
import numpy as np

from passframe.services.analyzer.advice import NEEDS_LANDMARKS
from passframe.services.analyzer.check import Reading
from passframe.services.analyzer.checks.subject.readers import Model, Reader, Seen
from passframe.services.analyzer.fusion import Estimate, Fusion

DATA = Path(__file__).parent / "data"


class Fusions(msgspec.Struct, frozen=True):
    with_landmarks: Fusion
    without_landmarks: Fusion | None  # of the members that read only pixels, where those can measure


@dataclass(frozen=True, eq=False)
class Ensemble(Generic[Seen]):
    name: str
    members: dict[str, Reader[Seen]]
    # For two classes, the values of a typical good photo and a typical faulty one. Absent for a quantity.
    levels: tuple[float, float] | None = None

    @property
    def parameters_file(self) -> Path:
        return DATA / f"{self.name}.npz"

    @property
    def fusions_file(self) -> Path:
        return DATA / f"{self.name}.json"

    @cached_property
    def fusions(self) -> Fusions:
        return msgspec.json.decode(self.fusions_file.read_bytes(), type=Fusions)

    @cached_property
    def _models(self) -> dict[str, Model]:
        return {}

    def model(self, member: str) -> Model:
        """Loaded on first use, so that a member with no weight costs nothing."""
        if member not in self._models:
            with np.load(self.parameters_file) as learned:
                self._models[member] = self.members[member].model(learned, f"{member}/")
        return self._models[member]

    def reading(self, member: str, seen: Seen) -> float | None:
        sight = self.members[member].look(seen)
        return None if sight is None else float(self.model(member)(np.asarray(sight)[None])[0])

    def estimate(self, seen: Seen, *, landmarks: bool) -> Estimate | None:
        fusion = self.fusions.with_landmarks if landmarks else self.fusions.without_landmarks
        if fusion is None:
            return None
        return fusion.estimate({name: partial(self.reading, name) for name in fusion.votes}, seen)

    def read(self, seen: Seen, *, landmarks: bool) -> Reading:
        """The limits are fitted to the usual team. Pixels alone err more, so their error widens the band."""
        fused = self.estimate(seen, landmarks=landmarks)
        if fused is None:
            return Reading(advice=NEEDS_LANDMARKS)
        return Reading(fused.value, fused.error, band=0 if landmarks else fused.error, members=fused.parts)
