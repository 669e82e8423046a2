"""Why a face should not be stored under an id, unless an officer has already decided that it may."""

from collections.abc import Sequence
from dataclasses import dataclass

from passframe.services.matcher.case_files import CaseFile, decided_cases, different_people
from passframe.services.matcher.requests import Search
from passframe.services.matcher.results import Candidate, CaseState, Decision, Hold, Identification
from passframe.services.matcher.sample import Sample
from passframe.services.matcher.searcher import Searcher
from passframe.services.matcher.stores.store import Record


@dataclass(frozen=True)
class Objections:
    hold: Hold | None = None
    search: Identification | None = None
    own: Candidate | None = None  # the id's own nearest photo, if the face is unlike it
    suspect: Candidate | None = None  # the nearest other person from whom nobody has told it apart


def objections_to(
    searcher: Searcher,
    person: str,
    digest: bytes,
    sample: Sample,
    own: Sequence[Record],
    check: Search | None,
    decided: Sequence[CaseFile],
) -> Objections:
    """`decided` are decisions that the store does not hold yet."""
    unlike = searcher.nearest_of(searcher.template(sample), own) if own else None
    if unlike and unlike.decision is Decision.MATCH:
        unlike = None
    search = searcher.together([sample], check, left_out=[person])[0] if check else None
    if not unlike and (not search or search.decision is Decision.NO_MATCH):
        return Objections(search=search)

    decided = [*decided_cases(searcher.store, [person]), *decided]
    on_photo = {each.case.second_id: each.case.state for each in decided if each.is_on(person, digest)}
    if on_photo.get(person) is CaseState.SAME_PERSON:
        unlike = None
    cleared = {other for other, state in on_photo.items() if state is CaseState.DIFFERENT_PEOPLE}
    if own:  # such as a twin, whom the id was told from before
        cleared.update(*different_people(searcher.store, decided))
    suspect = _suspect(search, cleared, seen=bool(cleared & on_photo.keys())) if search else None
    hold = Hold.UNLIKE if unlike else Hold.DUPLICATE if suspect else None
    return Objections(hold, search, unlike, suspect)


def _suspect(search: Identification, cleared: set[str], seen: bool) -> Candidate | None:
    """A photo too poor to clear anyone gets its nearest candidate, unless an officer has `seen` it."""
    if search.decision is Decision.NO_MATCH:
        return None
    for candidate in search.candidates:
        if candidate.id not in cleared and candidate.decision is not Decision.NO_MATCH:
            return candidate
    return search.candidates[0] if search.warnings and not seen else None
