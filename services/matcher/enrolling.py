"""Decides what each application does to the gallery, and commits many at once."""

import time
from collections import defaultdict
from collections.abc import Sequence
from typing import TypeAlias

import numpy as np

from passframe.common.arrays import Floats
from passframe.common.errors import BadInputError, ConflictError, PassframeError
from passframe.common.stages import stage
from passframe.services.matcher.comparing import DecisionRule
from passframe.services.matcher.distance import distances
from passframe.services.matcher.requests import Application, IfEnrolled, Search, check_id
from passframe.services.matcher.results import Decision, Enrolment, Status
from passframe.services.matcher.sample import Sample
from passframe.services.matcher.searcher import Searcher
from passframe.services.matcher.stores.store import Change, Record

# In place of a sample, its digest alone, where the gallery was seen to hold that photo under that id.
Ready: TypeAlias = Application[Sample | bytes]
Outcome: TypeAlias = Enrolment | PassframeError


def enroll(searcher: Searcher, items: Sequence[Ready | PassframeError], accepted: set[str]) -> list[Outcome]:
    """Each item's outcome, all of them durable."""
    # A duplicate check must see the applications before it, so each then commits alone.
    alone = any(isinstance(item, Application) and item.unless_duplicate for item in items)
    groups = [[item] for item in items] if alone else [items]
    return [outcome for group in groups for outcome in _Commit(searcher, group, accepted).run()]


class _Commit:
    def __init__(
        self, searcher: Searcher, items: Sequence[Ready | PassframeError], accepted: set[str]
    ) -> None:
        self._searcher, self._items, self._accepted = searcher, items, accepted

    def run(self) -> list[Outcome]:
        with stage("commit"):
            self._searcher.store.update(self._plan, self._searcher.encoder_id)
        self._accepted |= self._newly_accepted
        return self._outcomes

    def _plan(self) -> Change:
        self._change, self._newly_accepted = Change(), set[str]()
        self._held: dict[str, dict[bytes, Floats]] = defaultdict(dict)  # templates, by id and digest
        items = [_checked(item) for item in self._items]
        for record in self._searcher.store.records(
            [item.id for item in items if isinstance(item, Application)]
        ):
            self._held[record.id][record.digest] = record.template
        self._outcomes = [self._decide(item) if isinstance(item, Application) else item for item in items]
        return self._change

    def _decide(self, application: Ready) -> Outcome:
        outcome = self._outcome(application)
        if (
            application.one_of_several
            and isinstance(outcome, Enrolment)
            and outcome.status is not Status.HELD
        ):
            self._newly_accepted.add(application.id)
        return outcome

    def _outcome(self, application: Ready) -> Outcome:
        person, sample, choice = application.id, application.face, application.if_enrolled
        if application.one_of_several and (person in self._accepted or person in self._newly_accepted):
            choice = IfEnrolled.ADD
        held, digest = self._held[person], sample if isinstance(sample, bytes) else sample.digest
        if held.keys() == {digest} if choice is IfEnrolled.REPLACE else digest in held:
            return Enrolment(person, Status.UNCHANGED)
        if isinstance(sample, bytes):
            cause = f"The id {person!r} was changed or deleted while this request was on its way."
            return ConflictError("ID_CHANGED", cause, "Send the request again.")
        if held and choice is IfEnrolled.REFUSE:
            cause = f"The id {person!r} is already enrolled, with another photo."
            return ConflictError(
                "ID_EXISTS", cause, "Use another id, or ask to add the photo or to replace theirs."
            )
        if sample.unfit:
            return sample.unfit
        search = None
        if application.unless_duplicate:
            [search] = self._searcher.together([sample], application.unless_duplicate, left_out=[person])
            if search.decision is not Decision.NO_MATCH:
                return Enrolment(person, Status.HELD, search, sample.warnings)
        status = (
            Status.ENROLLED if not held else Status.ADDED if choice is IfEnrolled.ADD else Status.REPLACED
        )
        if status is Status.ENROLLED:
            self._change.new.add(person)
        if status is Status.REPLACED:
            self._change.remove.append(person)
            self._change.add = [record for record in self._change.add if record.id != person]
            held.clear()
        template, warnings = self._searcher.template(sample), sample.warnings
        if held and self._unlike(template, list(held.values())):
            warnings += ("This face is unlike the id's other photos. Check that it is the same person.",)
        held[digest] = template
        self._change.add.append(
            Record(person, digest, int(time.time()), sample.partition, template, sample.portrait)
        )
        return Enrolment(person, status, search, warnings)

    def _unlike(self, template: Floats, others: list[Floats]) -> bool:
        nearest = float(distances(np.array(others), template).min())
        return DecisionRule(self._searcher.encoder, Search()).decide(nearest) is Decision.NO_MATCH


def _checked(item: Ready | PassframeError) -> Ready | PassframeError:
    try:
        if isinstance(item, Application):
            check_id(item.id)
    except BadInputError as error:
        return error
    return item
