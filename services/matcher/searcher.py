"""The kinds of search, each with one encoder from start to end."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np

from passframe.common.arrays import Floats
from passframe.common.stages import stage
from passframe.services.matcher.calibration import Decision
from passframe.services.matcher.comparing import judge
from passframe.services.matcher.distance import Neighbour, nearest_people
from passframe.services.matcher.encoders import Encoder
from passframe.services.matcher.portrait import Portrait
from passframe.services.matcher.requests import MAX_TOP, Search
from passframe.services.matcher.results import Candidate, Duplicate, Identification
from passframe.services.matcher.sample import Sample
from passframe.services.matcher.stores.store import PARTITIONS, EncoderId, Record, Store


@dataclass(frozen=True)
class Searcher:
    store: Store
    encoder_id: EncoderId
    encoder: Encoder

    def template(self, sample: Sample) -> Floats:
        """The sample's own, unless the gallery has been re-encoded since it was taken."""
        if sample.fingerprint == self.encoder.fingerprint:
            return sample.template
        return self.encoder.encode(Portrait.from_bytes(sample.portrait))

    def in_stages(self, sample: Sample, search: Search) -> Iterator[Identification]:
        """The likelier partition's result, then the whole gallery's."""
        probe, found = self.template(sample)[None], list[Neighbour]()
        for final, partition in ((False, sample.partition), (True, 1 - sample.partition)):
            found = nearest_people(found + self._nearest(probe, search.top, [partition])[0], search.top)
            yield self._result(found, search, self.store.count_photos(), sample.warnings, final)

    def together(
        self, samples: Sequence[Sample], search: Search, left_out: Sequence[str] = ()
    ) -> list[Identification]:
        """Final results. The probes share one pass over the gallery."""
        if not samples:
            return []
        found = self._nearest(np.array(list(map(self.template, samples))), search.top, left_out=left_out)
        photos = self.store.count_photos()
        return [
            self._result(each, search, photos, s.warnings) for each, s in zip(found, samples, strict=True)
        ]

    def others(self, records: Sequence[Record], search: Search) -> Identification:
        """Who else looks like any of one person's stored photos."""
        found = nearest_people(chain(*self._around(records, search.top)), search.top)
        each = replace(search, false_alarm_rate=search.false_alarm_rate / len(records))  # one search a photo
        return self._result(found, each, self.store.count_photos())

    def duplicates(self, records: Sequence[Record], search: Search) -> Iterator[Duplicate]:
        """For each photo, every other person who matches it, or else the nearest if that needs review."""
        if not records:
            return
        photos = self.store.count_photos()
        # Two neighbours tell whether there may be more matches to look for.
        for record, found in zip(records, self._around(records, 2), strict=True):
            second = [
                judge(self.encoder, far, photos, search.false_alarm_rate)
                for far in (n.distance for n in found[1:])
            ]
            if second and second[0]["decision"] is Decision.MATCH:
                [found] = self._around([record], MAX_TOP)
            for rank, (distance, other) in enumerate((n.distance, n.id) for n in found):
                judgement = judge(self.encoder, distance, photos, search.false_alarm_rate)
                if judgement["decision"] is Decision.NO_MATCH or (
                    rank and judgement["decision"] is Decision.REVIEW
                ):
                    break
                yield Duplicate(**judgement, ids=(min(record.id, other), max(record.id, other)))

    def _around(self, records: Sequence[Record], top: int) -> list[list[Neighbour]]:
        probes = np.array([record.template for record in records])
        return self._nearest(probes, top, left_out=[record.id for record in records])

    def _nearest(
        self, probes: Floats, top: int, partitions: Sequence[int] = PARTITIONS, left_out: Sequence[str] = ()
    ) -> list[list[Neighbour]]:
        with stage("scan"):
            return self.store.nearest(self.encoder_id, probes, top, partitions, left_out)

    def _result(
        self,
        found: list[Neighbour],
        search: Search,
        photos: int,
        warnings: tuple[str, ...] = (),
        final: bool = True,
    ) -> Identification:
        candidates = tuple(
            Candidate(**judge(self.encoder, distance, photos, search.false_alarm_rate), id=person)
            for distance, person in ((n.distance, n.id) for n in found)
        )
        decision = candidates[0].decision if candidates else Decision.NO_MATCH
        if decision is Decision.NO_MATCH and not final:  # half a gallery clears nobody
            decision = Decision.REVIEW
        if not photos:
            warnings += ("The gallery is empty.",)
        return Identification(decision, candidates, final, photos, self.encoder_id.name, warnings)
