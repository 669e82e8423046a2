"""Scans the gallery for a probe's neighbours, and makes of them the rule that its search is decided by."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from passframe.common.arrays import Floats
from passframe.common.stages import stage
from passframe.services.matcher import neighbourhood
from passframe.services.matcher.comparing import DecisionRule
from passframe.services.matcher.distance import Neighbour, cross_distances
from passframe.services.matcher.encoders import Encoder
from passframe.services.matcher.neighbourhood import ImpostorFit
from passframe.services.matcher.requests import DEFAULT_FALSE_ALARM_RATE, Search
from passframe.services.matcher.stores.store import PARTITIONS, EncoderId, Store
from passframe.services.matcher.thresholds import Thresholds, self_calibrated, shipped_thresholds

_MAX_DEPTH = 1500  # neighbours among whom copies are sought; the work grows with the square
_ENOUGH = 0.75  # of the neighbours that a fit wants, once copies are left out
# The candidate's own neighbourhood costs a scan. So it is not looked at where the probe's alone puts the
# false alarms beyond the asked rates by these factors. That changed none of 1,800 decisions on LFW.
_SURELY_NO_MATCH, _SURELY_MATCH = 10, 0.05
# With no calibration, one face is what lies within this share of the distance between unlike faces. It is
# about what `resnet`'s calibration gives in a gallery of 10,000.
_SAME_FACE_SHARE = 0.3
_UNLIKE_QUANTILE = 0.9  # so that a gallery that is mostly one face still shows the others
_SAMPLE_SIZE = 32
_CALIBRATION_MEMBERS = 200  # the median of their scores is good to a fifth of the range between encoders
_RECALIBRATION_GROWTH = 1.1


class Scan:
    """One search, or several that share passes over the gallery."""

    def __init__(
        self,
        store: Store,
        encoder_id: EncoderId,
        encoder: Encoder,
        search: Search,
        learnt: dict[int, Thresholds],
    ) -> None:
        """`learnt` keeps a gallery's calibration of itself from one scan to the next."""
        self._store, self._encoder_id, self._encoder, self._search = store, encoder_id, encoder, search
        self._learnt = learnt
        self.people, self.photos = store.count_people(), store.count_photos()
        self._fit_depth = neighbourhood.depth(self.people)
        self.depth = max(search.top, self._fit_depth)

    def nearest(
        self,
        probes: Floats,
        left_out: Sequence[str] = (),
        partitions: Sequence[int] = PARTITIONS,
        depth: int | None = None,
    ) -> list[list[Neighbour]]:
        with stage("scan"):
            return self._store.nearest(self._encoder_id, probes, depth or self.depth, partitions, left_out)

    @property
    def has_neighbourhood(self) -> bool:
        return self.people >= neighbourhood.MIN_PEOPLE

    def calibrated_rule(self, probe: Floats, photos: int) -> DecisionRule:
        stretch = self._encoder.calibration.stretch(probe)
        return DecisionRule(self._encoder, self._search, stretch, max(photos, 1))

    def preliminary_rule(self, probe: Floats, found: list[Neighbour]) -> DecisionRule:
        """From these neighbours alone, with no further scan."""
        if not self.has_neighbourhood:
            return self.calibrated_rule(probe, self.photos)
        found = found[: self._fit_depth]
        distinct = neighbourhood.without_copies(found, self._same_face)
        return self._rule(probe, self._fit(found, distinct), self.people)

    def gallery_rules(
        self, probes: Floats, found: list[list[Neighbour]], left_out: Sequence[str] = ()
    ) -> list[DecisionRule]:
        """For searches of the whole gallery that found these neighbours."""
        if not self.has_neighbourhood:
            return [self.calibrated_rule(probe, self.photos) for probe in probes]
        return self.rules(probes, found, found, self.people, left_out)

    def rules(
        self,
        probes: Floats,
        found: list[list[Neighbour]],
        candidates: list[list[Neighbour]],
        people: int,
        left_out: Sequence[str] = (),
    ) -> list[DecisionRule]:
        """For probes with these neighbours and candidates, each compared with `people` people."""
        fits = self._fits(probes, found, left_out)
        rules = [self._rule(probe, fit, people) for probe, fit in zip(probes, fits, strict=True)]
        close = {
            place: listed[0]
            for place, listed in enumerate(candidates)
            if listed and self._is_close_call(rules[place], listed[0].distance)
        }
        if not close:
            return rules
        templates = np.array([candidate.template for candidate in close.values()])
        ids = [candidate.id for candidate in close.values()]
        for place, fit in zip(close, self._fits(templates, self.nearest(templates, ids), ids), strict=True):
            if fit and (own := rules[place].impostors):
                rules[place] = replace(rules[place], impostors=own.averaged(fit))
        return rules

    def _rule(self, probe: Floats, fit: ImpostorFit | None, people: int) -> DecisionRule:
        if fit:
            rule = self.calibrated_rule(probe, min(people, fit.people))
            return replace(rule, impostors=fit, thresholds=self._thresholds)
        # In a large gallery, no fit means that one face fills the whole neighbourhood.
        rule = self.calibrated_rule(probe, self.photos if people == self.people else people)
        return replace(rule, sure=self.people <= _MAX_DEPTH)

    def _is_close_call(self, rule: DecisionRule, distance: float) -> bool:
        if not rule.impostors or (alarms := rule.alarms(distance)) is None:
            return False
        rates = self._search.false_alarm_rate, self._search.review_rate
        return _SURELY_MATCH * min(rates) < alarms < _SURELY_NO_MATCH * max(rates)

    def _fits(
        self, probes: Floats, found: list[list[Neighbour]], left_out: Sequence[str]
    ) -> list[ImpostorFit | None]:
        return [
            self._fit_past_copies(probe, neighbours[: self._fit_depth], left_out[place : place + 1])
            for place, (probe, neighbours) in enumerate(zip(probes, found, strict=True))
        ]

    def _fit_past_copies(
        self, probe: Floats, found: list[Neighbour], left_out: Sequence[str]
    ) -> ImpostorFit | None:
        """Scan deeper for as long as copies of a few faces leave too few others."""
        depth = self._fit_depth
        distinct = neighbourhood.without_copies(found, self._same_face)
        while len(distinct) < _ENOUGH * self._fit_depth and len(found) == depth < _MAX_DEPTH:
            depth = min(4 * depth, _MAX_DEPTH)
            [found] = self.nearest(probe[None], left_out, depth=depth)
            distinct = neighbourhood.without_copies(found, self._same_face)
        return self._fit(found, distinct)

    def _fit(self, found: list[Neighbour], distinct: list[Neighbour]) -> ImpostorFit | None:
        copies = len(found) - len(distinct)
        return neighbourhood.fit_impostors(distinct, max(self.people - copies, len(distinct)))

    @cached_property
    def _thresholds(self) -> Thresholds:
        if self._encoder.calibration.distances and self._encoder.name in shipped_thresholds():
            return shipped_thresholds()[self._encoder.name]
        size_class = int(math.log(self.people, _RECALIBRATION_GROWTH))
        if size_class not in self._learnt:
            self._learnt[size_class] = self_calibrated(self._member_scores())
        return self._learnt[size_class]

    def _member_scores(self) -> list[tuple[float, float]]:
        """For a sample of the gallery's own photos, the scores of each one's two nearest others."""
        if not (members := self._store.sample(_CALIBRATION_MEMBERS)):
            return []
        templates, ids = np.array([member.template for member in members]), [member.id for member in members]
        scores = []
        for found in self.nearest(templates, ids, depth=self._fit_depth):
            distinct = neighbourhood.without_copies(found, self._same_face)
            if fit := self._fit(found, distinct):
                scores.append((fit.score(distinct[0].distance), fit.score(distinct[1].distance)))
        return scores

    @cached_property
    def _same_face(self) -> float:
        """The distance within which two templates of this gallery are surely one face."""
        if self._encoder.calibration.distances:
            return self._encoder.calibration.distance_at(DEFAULT_FALSE_ALARM_RATE / max(self.photos, 1))
        templates = np.array([record.template for record in self._store.sample(_SAMPLE_SIZE)], np.float64)
        if not len(templates):
            return 0.0
        return _SAME_FACE_SHARE * float(np.quantile(cross_distances(templates, templates), _UNLIKE_QUANTILE))
