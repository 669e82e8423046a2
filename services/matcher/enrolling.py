"""Decides what each application does to the gallery, and commits many at once."""

import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from passframe.common.caller import Role, current_caller
from passframe.common.errors import ConflictError, PassframeError
from passframe.common.stages import stage
from passframe.services.matcher import audit
from passframe.services.matcher.case_files import (
    CaseFile,
    HeldPhoto,
    open_case,
    read_cases,
    waiting_applications,
)
from passframe.services.matcher.holds import Objections, objections_to
from passframe.services.matcher.requests import EnrolOptions, IfEnrolled, attempt
from passframe.services.matcher.results import Enrolment, Hold, Status
from passframe.services.matcher.sample import Sample
from passframe.services.matcher.searcher import Searcher
from passframe.services.matcher.stores.store import Change, Record

_ACTIONS = {Status.ENROLLED: "enroll", Status.ADDED: "add", Status.REPLACED: "replace"}


@dataclass(frozen=True)
class Prepared:
    """An application whose slow part is done."""

    id: str
    digest: bytes
    sample: Sample | None  # none is taken where the gallery was seen to hold this photo under this id
    options: EnrolOptions


@dataclass
class Run:
    """What a bulk enrolment remembers of the ids that have several photos in it."""

    accepted: set[str] = field(default_factory=set)
    suspected: set[str] = field(default_factory=set)  # a photo was held as a duplicate, so the rest are too


def enroll(
    searcher: Searcher, items: Sequence[Prepared | PassframeError], run: Run
) -> list[Enrolment | PassframeError]:
    """Each item's result, all of them durable."""
    # A duplicate check must see the applications before it, so each then commits alone.
    alone = any(isinstance(item, Prepared) and item.options.unless_duplicate for item in items)
    groups = [[item] for item in items] if alone else [items]
    return [result for group in groups for result in _commit(searcher, group, run)]


def _commit(
    searcher: Searcher, items: Sequence[Prepared | PassframeError], run: Run
) -> list[Enrolment | PassframeError]:
    applications = [item for item in items if isinstance(item, Prepared)]
    current_caller().require(*{role for application in applications for role in application.options.roles})
    results: list[Enrolment | PassframeError] = []
    learnt = Run()

    def plan() -> Change:
        nonlocal results, learnt
        ids = {application.id for application in applications}
        learnt = Run(ids & run.accepted, ids & run.suspected)
        planned = EnrolmentPlan(searcher, list(ids), learnt)
        results = [attempt(planned.admit, item) for item in items]
        return planned.change

    with stage("commit"):
        searcher.store.update(plan, searcher.encoder_id)
    run.accepted |= learnt.accepted
    run.suspected |= learnt.suspected
    return [_as_told(result) if isinstance(result, Enrolment) else result for result in results]


class EnrolmentPlan:
    """The change that some applications make. Use it only while the store runs a plan."""

    def __init__(self, searcher: Searcher, people: Sequence[str], run: Run) -> None:
        self.change = Change()
        self._searcher, self._store, self._run = searcher, searcher.store, run
        self._own: dict[str, list[Record]] = defaultdict(list)  # as they will be after the change
        for record in self._store.records(people):
            self._own[record.id].append(record)
        self._waiting = waiting_applications(self._store, people) if people else []

    def admit(self, application: Prepared, decided: Sequence[CaseFile] = ()) -> Enrolment:
        """`decided` are decisions on it that this same change records."""
        result = self._result(application, decided)
        if application.options.one_of_several and result.status is not Status.HELD:
            self._run.accepted.add(application.id)
        elif application.options.one_of_several and result.hold is Hold.DUPLICATE:
            self._run.suspected.add(application.id)
        photo_id = self._store.pseudonyms.photo(application.digest)
        return replace(result, photo_id=photo_id, notice=self._searcher.notice)

    def _result(self, application: Prepared, decided: Sequence[CaseFile]) -> Enrolment:
        person, sample, options = application.id, application.sample, application.options
        if options.one_of_several and person in self._run.accepted:
            # What the run's first photo replaced may rightly come again among its later ones.
            replacing = options.if_enrolled is IfEnrolled.REPLACE
            options = replace(
                options, if_enrolled=IfEnrolled.ADD, skip_deleted=options.skip_deleted and not replacing
            )
            application = replace(application, options=options)
        own = self._own[person]
        if _is_retry(application, own):
            return Enrolment(person, Status.UNCHANGED)
        if sample is None:
            cause = f"The id {person!r} was changed or deleted while this request was on its way."
            raise ConflictError("ID_CHANGED", cause, "Send the request again.")
        if options.skip_deleted and not options.overrule and self._was_removed(application):
            self._record("hold", application, Objections(Hold.DELETED))
            return Enrolment(person, Status.HELD, hold=Hold.DELETED)
        if own and options.if_enrolled is IfEnrolled.REFUSE:
            cause = f"The id {person!r} is already enrolled, with another photo."
            raise ConflictError(
                "ID_EXISTS", cause, "Use another id, or ask to add the photo or to replace theirs."
            )
        if sample.unfit:
            raise sample.unfit

        check = options.unless_duplicate
        objections = objections_to(self._searcher, person, application.digest, sample, own, check, decided)
        if options.one_of_several and person in self._run.suspected and not objections.hold:
            objections = replace(objections, hold=Hold.DUPLICATE)
        held = Enrolment(
            person, Status.HELD, objections.search, sample.warnings, objections.hold, objections.own
        )
        if objections.hold and not options.overrule:
            case_id = self._refer(application, sample, objections) if options.refer else ""
            self._record("refer" if case_id else "hold", application, objections, case_id=case_id)
            return replace(held, case_id=case_id)
        if objections.hold:
            self._record("overrule", application, objections)
        status = self._store_photo(application, sample, objections)
        self._withdraw_referrals(application, decided)
        return replace(held, status=status)

    def _was_removed(self, application: Prepared) -> bool:
        person = application.id
        if not self._own[person]:
            return bool(self._store.were_removed([(person, None)]))
        if application.options.if_enrolled is IfEnrolled.REPLACE:
            return False
        return bool(self._store.were_removed([(person, application.digest)]))

    def _store_photo(self, application: Prepared, sample: Sample, objections: Objections) -> Status:
        person, change = application.id, self.change
        own, status, replaced = self._own[person], Status.ENROLLED, []
        if own and application.options.if_enrolled is IfEnrolled.REPLACE:
            status, replaced = Status.REPLACED, [record.digest for record in own]
            change.remove_photos += [(person, digest) for digest in replaced]
            change.add = [record for record in change.add if record.id != person]
            own.clear()
        elif own:
            status = Status.ADDED
        template = self._searcher.template(sample)
        own.append(
            Record(person, application.digest, int(time.time()), sample.partition, template, sample.portrait)
        )
        change.add.append(own[-1])
        self._record(_ACTIONS[status], application, Objections(search=objections.search), replaced)
        return status

    def _refer(self, application: Prepared, sample: Sample, objections: Objections) -> str:
        """The case's id. A photo that is referred again keeps its case, with what was last asked."""
        if (other := objections.own or objections.suspect) is None:
            return ""
        held = HeldPhoto(application.digest, sample.partition, sample.warnings, application.options)
        opened = open_case(self._store.pseudonyms, (application.id, other.id), other, held, sample.portrait)
        if application.options.one_of_several:  # the id's other photos of that list must not be lost to it
            opened = opened.adding()
        earlier = next(iter(read_cases(self._store, [opened.case.case_id])), None)
        if earlier and not earlier.is_waiting:
            self._record("hold", application, objections, case_id=earlier.case.case_id)
            cause = "An officer has already decided against storing this photo under this id."
            raise ConflictError("CASE_DECIDED", cause, "Check the id. Only an overrule stores it now.")
        if not earlier or earlier.held != opened.held:
            self.change.cases.append(opened.stored())
        return opened.case.case_id

    def _withdraw_referrals(self, application: Prepared, decided: Sequence[CaseFile]) -> None:
        """A stored photo waits no longer. Whom it resembled is now a question about two enrolled ids."""
        settled = {each.case.case_id for each in decided}
        for file in self._waiting:
            case = file.case
            if not file.is_on(application.id, application.digest) or case.case_id in settled:
                continue
            self.change.remove_cases.append(case.case_id)
            pair = open_case(self._store.pseudonyms, (case.first_id, case.second_id), case)
            if len(pair.people) > 1 and not read_cases(self._store, [pair.case.case_id]):
                self.change.cases.append(pair.stored())

    def _record(
        self,
        action: str,
        application: Prepared,
        objections: Objections,
        replaced: Sequence[bytes] = (),
        case_id: str = "",
    ) -> None:
        search = objections.search
        entry = audit.event(
            action,
            [application.id, *(audit.suspects(search) if search and objections.hold else ())],
            [application.digest, *replaced],
            [case_id],
            hold=objections.hold.value if objections.hold else None,
            search=search.decision.value if search else None,
            verdict=application.options.verdict,
        )
        self.change.events.append(entry)


def _is_retry(application: Prepared, own: Sequence[Record]) -> bool:
    digests = {record.digest for record in own}
    if application.options.if_enrolled is IfEnrolled.REPLACE:
        return digests == {application.digest}
    return application.digest in digests


def _as_told(result: Enrolment) -> Enrolment:
    """A caller who may not search is not told why a photo is held, nor how near it came."""
    return result if Role.SEARCH in current_caller().roles else replace(result, hold=None, own=None)
