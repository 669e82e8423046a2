"""`Gallery`'s methods for adjudication and audit."""

from collections.abc import Iterator
from functools import partial
from itertools import chain

from passframe.gallery.base import GalleryBase, pages
from passframe.services.matcher.requests import MAX_PAGE_SIZE, Ruling, choice_named
from passframe.services.matcher.results import Case, CaseState, JournalEntry, Person


class Casework(GalleryBase):
    def cases(self, state: str | None = None) -> Iterator[Case]:
        """Yield the cases, without faces: held applications first, then the most alike pairs.

        Args:
            state: Only those that are "open", "same_person" or "different_people".
        """
        return chain.from_iterable(pages(partial(self.case_page, state)))

    def case_page(
        self, state: str | None = None, token: str = "", size: int = MAX_PAGE_SIZE
    ) -> tuple[list[Case], str]:
        """Up to `size` of `cases`, and the next page's token, which is empty after the last page."""
        return self._open().cases(None if state is None else _state_named(state), token, size)

    def case(self, case_id: str) -> Case:
        """One case, with the two faces that lie nearest each other."""
        return self._open().case(case_id)

    def decide(
        self, case_id: str, state: str, *, note: str = "", merge_into: str = "", overrule: bool = False
    ) -> Case:
        """Record an officer's decision, and carry it out. Repeating a call changes nothing.

        A held photo is stored as was asked if the decision clears it, and is otherwise erased.

        Args:
            case_id: From `cases`, `duplicates` or a referred enrolment.
            state: "same_person" or "different_people".
            note: Why. It is kept with the case, and erased with it.
            merge_into: For the same person: the one of the case's ids that keeps both faces.
            overrule: Change an earlier decision on two enrolled ids.

        Returns:
            The case as it now stands.
        """
        return self._open().decide(case_id, Ruling(_state_named(state), note, merge_into, overrule))

    def merge(self, id: str, into: str, *, overrule: bool = False) -> Person:
        """Move one id's photos and cases to another id, and remove the first.

        Args:
            id: The id that goes.
            into: The id that stays.
            overrule: Merge even if the faces are unlike, or were decided to be different people's.

        Returns:
            The person as they now are, without faces.
        """
        return self._open().merge(id, into, overrule)

    def history(self, id: str | None = None) -> Iterator[JournalEntry]:
        """Yield the journal's entries that name an id, even a deleted one, oldest first. With none, all."""
        return chain.from_iterable(pages(partial(self.history_page, id)))

    def history_page(
        self, id: str | None = None, token: str = "", size: int = MAX_PAGE_SIZE
    ) -> tuple[list[JournalEntry], str]:
        """Up to `size` of `history`, and the next page's token, which is empty after the last page."""
        return self._open().history(id, token, size)


def _state_named(name: str) -> CaseState:
    return choice_named(CaseState, name, "BAD_CASE_STATE")
