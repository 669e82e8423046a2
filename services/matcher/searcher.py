"""The kinds of search, each with one encoder from start to end."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import takewhile

import numpy as np

from passframe.common.arrays import Floats
from passframe.services.matcher import comparing
from passframe.services.matcher.comparing import DecisionRule, cautious
from passframe.services.matcher.distance import Neighbour, distances, nearest_people
from passframe.services.matcher.encoders import Encoder, notice
from passframe.services.matcher.people import records_of
from passframe.services.matcher.portrait import Portrait
from passframe.services.matcher.requests import Search
from passframe.services.matcher.results import Candidate, Decision, Duplicate, Identification, Verification
from passframe.services.matcher.sample import Sample
from passframe.services.matcher.scanning import Scan
from passframe.services.matcher.stores.store import EncoderId, Record, Store, require_encoder
from passframe.services.matcher.thresholds import Thresholds

_STRONGEST_FIRST = list(Decision)
# When a face may join an id's own. `resnet` then refused 0 of 158 renewals, and let in 2 of 500 strangers.
_OWN = Search(false_alarm_rate=0.003)
_SURELY_OWN = Search(false_alarm_rate=1e-5)
_ROWS_AT_ONCE = 4096  # of a list of ids: a few megabytes


@dataclass(frozen=True)
class Searcher:
    store: Store
    encoder_id: EncoderId
    encoder: Encoder
    _learnt: dict[int, Thresholds] = field(default_factory=dict, init=False)

    @property
    def notice(self) -> str:
        return notice(self.encoder.name) or ""

    def template(self, sample: Sample) -> Floats:
        """The sample's own, unless the gallery has been re-encoded since it was taken."""
        if sample.fingerprint == self.encoder.fingerprint:
            return sample.template
        return self.encoder.encode(Portrait.from_bytes(sample.portrait))

    def in_stages(self, sample: Sample, search: Search) -> Iterator[Identification]:
        """The likelier partition's result, then the whole gallery's. A list of ids has only the last."""
        if search.among:
            yield from self.together([sample], search)
            return
        probe, revision = self.template(sample)[None], self.store.revision()
        scan = self._scan(search)
        [found] = scan.nearest(probe, partitions=[sample.partition])
        rule = scan.preliminary_rule(probe[0], found)
        yield self._result(self._candidates(found, rule), scan, sample.warnings, final=False)

        if revision is not None:
            [rest] = scan.nearest(probe, partitions=[1 - sample.partition])
            if self.store.revision() == revision:
                found = nearest_people(found + rest, scan.depth)
                [rule] = scan.gallery_rules(probe, [found])
                yield self._result(self._candidates(found, rule), scan, sample.warnings)
                return
        # The first half may be out of date, and someone may have moved from the one half to the other.
        yield from self.together([sample], search)

    def together(
        self, samples: Sequence[Sample], search: Search, left_out: Sequence[str] = ()
    ) -> list[Identification]:
        """Final results. The probes share one pass over the gallery."""
        if not samples:
            return []
        scan = self._scan(search)
        found = self._search(scan, np.array(list(map(self.template, samples))), search, left_out)
        return [self._result(each, scan, s.warnings) for each, s in zip(found, samples, strict=True)]

    def others(self, records: Sequence[Record], search: Search) -> Identification:
        """Who else looks like any of one person's stored photos."""
        each = replace(  # one search a photo
            search,
            false_alarm_rate=search.false_alarm_rate / len(records),
            review_rate=search.review_rate / len(records),
        )
        scan = self._scan(each)
        found = self._search(scan, _templates(records), each, [record.id for record in records])
        best: dict[str, Candidate] = {}
        for candidate in sorted((one for photo in found for one in photo), key=_strength):
            best.setdefault(candidate.id, candidate)
        chosen = list(best.values())[: search.top]
        return self._result(tuple(sorted(chosen, key=lambda one: (one.distance, one.id))), scan)

    def verify(self, one: Sample, other: Sample, search: Search) -> Verification:
        one, other = (replace(sample, template=self.template(sample)) for sample in (one, other))
        if self.encoder.calibration.distances:
            return comparing.verify(self.encoder, one, other, search)
        # The gallery's faces stand in for the strangers that a calibration would have measured.
        return comparing.verify_by(self._one_to_one_rule(one.template, search), one, other)

    def verify_person(self, sample: Sample, person: str, search: Search) -> tuple[str, Verification]:
        """The id as it was enrolled, and the answer."""
        [found] = self.together([sample], replace(search, top=1, among=(person,)))
        [own] = found.candidates
        return own.id, comparing.verification(own, found.encoder, sample.warnings, own.photo_id)

    def nearest_of(self, template: Floats, records: Sequence[Record]) -> Candidate:
        """The nearest of one person's photos, which need not be stored yet. A match may join them."""
        found = _ranked(records, template, 1)
        strict = DecisionRule(self.encoder, _SURELY_OWN, self.encoder.calibration.stretch(template))
        [nearest] = self._candidates(found, strict)
        if nearest.decision is Decision.MATCH:  # spares a scan
            return nearest
        return self._candidates(found, self._one_to_one_rule(template, _OWN))[0]

    def duplicates(self, records: Sequence[Record], search: Search) -> Iterator[list[Duplicate]]:
        """For each photo, every other person who matches it, or else the nearest if that needs review."""
        if not records:
            return
        scan, probes, ids = self._scan(search), _templates(records), [record.id for record in records]
        around = scan.nearest(probes, ids)
        for record, found, rule in zip(records, around, scan.gallery_rules(probes, around, ids), strict=True):
            suspects = _matches(scan, record, found, rule)
            if not suspects and found and rule.decide(found[0].distance) is Decision.REVIEW:
                suspects = found[:1]
            yield [
                Duplicate(**vars(rule.compare(other.distance)), ids=_in_order(record.id, other.id))
                for other in suspects
            ]

    def _scan(self, search: Search) -> Scan:
        return Scan(self.store, self.encoder_id, self.encoder, search, self._learnt)

    def _search(
        self, scan: Scan, probes: Floats, search: Search, left_out: Sequence[str]
    ) -> list[tuple[Candidate, ...]]:
        if search.among:
            found, rules = self._search_list(scan, probes, search.among, search.top, left_out)
        else:
            found = scan.nearest(probes, left_out)
            rules = scan.gallery_rules(probes, found, left_out)
        return [self._candidates(each, rule) for each, rule in zip(found, rules, strict=True)]

    def _search_list(
        self, scan: Scan, probes: Floats, among: Sequence[str], top: int, left_out: Sequence[str]
    ) -> tuple[list[list[Neighbour]], list[DecisionRule]]:
        records = records_of(self.store, among)
        require_encoder(self.store.encoder(), self.encoder_id)
        found = [
            _ranked([record for record in records if record.id not in left_out[at : at + 1]], probe, top)
            for at, probe in enumerate(probes)
        ]
        people = len({record.id for record in records})
        if not scan.has_neighbourhood:
            return found, [scan.calibrated_rule(probe, len(records)) for probe in probes]
        return found, scan.rules(probes, scan.nearest(probes, left_out), found, people, left_out)

    def _one_to_one_rule(self, template: Floats, search: Search) -> DecisionRule:
        if not (scan := self._scan(search)).has_neighbourhood:
            return scan.calibrated_rule(template, 1)
        return scan.rules(template[None], scan.nearest(template[None]), [[]], 1)[0]

    def _candidates(self, found: Sequence[Neighbour], rule: DecisionRule) -> tuple[Candidate, ...]:
        return tuple(
            Candidate(
                **vars(rule.compare(each.distance)),
                id=each.id,
                photo_id=self.store.pseudonyms.photo(each.digest),
            )
            for each in found[: rule.search.top]
        )

    def _result(
        self,
        candidates: tuple[Candidate, ...],
        scan: Scan,
        warnings: tuple[str, ...] = (),
        final: bool = True,
    ) -> Identification:
        decision = min(candidates, key=_strength).decision if candidates else Decision.NO_MATCH
        decision = cautious(decision, not final or bool(warnings and candidates))
        if not scan.photos:
            warnings += ("The gallery is empty.",)
        return Identification(
            decision, candidates, final, scan.photos, self.encoder.name, warnings, self.notice
        )


def _matches(scan: Scan, record: Record, found: list[Neighbour], rule: DecisionRule) -> list[Neighbour]:
    """All of them, however many."""
    depth = scan.depth
    while len(found) == depth and rule.decide(found[-1].distance) is Decision.MATCH:
        depth *= 4
        [found] = scan.nearest(record.template[None], [record.id], depth=depth)
    return list(takewhile(lambda other: rule.decide(other.distance) is Decision.MATCH, found))


def _ranked(records: Sequence[Record], probe: Floats, top: int) -> list[Neighbour]:
    found: list[Neighbour] = []
    for start in range(0, len(records), _ROWS_AT_ONCE):
        chunk = records[start : start + _ROWS_AT_ONCE]
        apart = zip(distances(_templates(chunk), probe).tolist(), chunk, strict=True)
        neighbours = [Neighbour(distance, each.id, each.digest, each.template) for distance, each in apart]
        found = nearest_people(found + neighbours, top)
    return found


def _templates(records: Sequence[Record]) -> Floats:
    return np.array([record.template for record in records])


def _strength(candidate: Candidate) -> tuple[int, float, str]:
    return _STRONGEST_FIRST.index(candidate.decision), candidate.distance, candidate.id


def _in_order(one: str, other: str) -> tuple[str, str]:
    return min(one, other), max(one, other)
