"""What the matcher is asked, and the limits on it."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from typing import TypeAlias, TypeVar

from passframe.common.caller import Role
from passframe.common.detection import Detection, Photo
from passframe.common.errors import (
    BadInputError,
    ConflictError,
    ExhaustedError,
    PassframeError,
    UnavailableError,
)
from passframe.services.matcher.results import CaseState

T = TypeVar("T")
R = TypeVar("R")
E = TypeVar("E", bound=StrEnum)

FaceInput: TypeAlias = Photo | Detection
# What fails one item of many, but not the rest.
ITEM_ERRORS = (BadInputError, ConflictError, ExhaustedError, UnavailableError)

# A tenth of the 1 % that an office can bear: another camera or population can raise the rate severalfold.
DEFAULT_FALSE_ALARM_RATE = 0.001
DEFAULT_REVIEW_RATE = 0.03  # about where the share of renewals that are missed is as large
DEFAULT_TOP = 10
MAX_TOP = 1000
MAX_PAGE_SIZE = 1000
MAX_ID_BYTES = 256
MAX_AMONG = 100_000
MAX_VERDICT_BYTES = 1000
MAX_NOTE_BYTES = 2000


@dataclass(frozen=True)
class Search:
    top: int = DEFAULT_TOP
    false_alarm_rate: float = DEFAULT_FALSE_ALARM_RATE  # share of searches for a stranger that may say match
    review_rate: float = DEFAULT_REVIEW_RATE  # and that may say match or review
    among: tuple[str, ...] | None = None  # the only people to compare with

    def __post_init__(self) -> None:
        if not 1 <= self.top <= MAX_TOP:
            cause = f"{self.top} candidates were asked for."
            raise BadInputError("BAD_TOP", cause, f"Ask for 1 to {MAX_TOP:,}.")
        if not 0 < self.false_alarm_rate < 1:
            cause = f"The false alarm rate is {self.false_alarm_rate}."
            raise BadInputError("BAD_FALSE_ALARM_RATE", cause, "Give a share between 0 and 1, such as 0.001.")
        if not 0 < self.review_rate < 1:
            cause = f"The review rate is {self.review_rate}."
            raise BadInputError("BAD_REVIEW_RATE", cause, "Give a share between 0 and 1, such as 0.03.")
        if self.among is not None and not 1 <= len(self.among) <= MAX_AMONG:
            cause = f"The list to search in has {len(self.among):,} ids."
            raise BadInputError("BAD_ID_LIST", cause, f"Give 1 to {MAX_AMONG:,}, or no list to search all.")
        for person in self.among or ():
            check_id(person)


class IfEnrolled(StrEnum):
    """What to do when the id already holds other photos."""

    REFUSE = "refuse"
    ADD = "add"
    REPLACE = "replace"


@dataclass(frozen=True)
class EnrolOptions:
    if_enrolled: IfEnrolled = IfEnrolled.REFUSE
    unless_duplicate: Search | None = None  # hold it back unless this search for others says no match
    overrule: bool = False  # store it even if it would be held
    refer: bool = False  # keep a held photo in a case
    verdict: str = ""  # for the journal
    # In a bulk enrolment: once one such photo has been accepted for the id, the later ones are added to it.
    one_of_several: bool = False
    skip_deleted: bool = False  # hold what would bring back a removed id or photo

    def __post_init__(self) -> None:
        check_text(self.verdict, "verdict", MAX_VERDICT_BYTES)

    @property
    def roles(self) -> list[Role]:
        """Those that the caller needs. A duplicate check's answer names other people."""
        asked = {
            Role.ENROLL: True,
            Role.SEARCH: self.unless_duplicate is not None,
            Role.DELETE: self.if_enrolled is IfEnrolled.REPLACE,
            Role.OVERRULE: self.overrule,
        }
        return [role for role, needed in asked.items() if needed]


@dataclass(frozen=True)
class Application:
    """One photo to enrol."""

    id: str
    face: FaceInput
    options: EnrolOptions


@dataclass(frozen=True)
class Ruling:
    """An officer's decision on a case."""

    state: CaseState
    note: str = ""
    merge_into: str = ""
    overrule: bool = False  # may change an earlier decision

    def __post_init__(self) -> None:
        check_text(self.note, "note", MAX_NOTE_BYTES)
        if self.state is CaseState.OPEN:
            raise BadInputError(
                "BAD_CASE_STATE", "No decision was given.", "Say same_person or different_people."
            )
        check_text(self.merge_into, "id", MAX_ID_BYTES)
        if self.merge_into and self.state is not CaseState.SAME_PERSON:
            raise BadInputError("BAD_MERGE", "Different people cannot be merged.", "Leave the merge out.")


def attempt(work: Callable[[T], R], item: T | PassframeError) -> R | PassframeError:
    """One item's result, or the error that takes its place."""
    try:
        return item if isinstance(item, PassframeError) else work(item)
    except ITEM_ERRORS as error:
        return error


def check_id(person: str) -> str:
    if not check_text(person, "id", MAX_ID_BYTES):
        raise BadInputError("BAD_ID", "The id is empty.", f"Give any text of up to {MAX_ID_BYTES} bytes.")
    return person


def check_text(text: str, noun: str, most_bytes: int) -> str:
    reason, remedy = f"BAD_{noun.upper()}", f"Give any text of up to {most_bytes:,} bytes in UTF-8."
    try:
        length = len(text.encode())
    except (UnicodeEncodeError, AttributeError):
        raise BadInputError(reason, f"The {noun} is not text.", remedy) from None
    if length > most_bytes:
        raise BadInputError(reason, f"The {noun} has {length:,} bytes.", remedy)
    return text


def choice_named(choices: type[E], name: str, reason: str) -> E:
    try:
        return choices(name)
    except ValueError:
        remedy = f"Use one of {', '.join(choices)}."
        raise BadInputError(reason, f"There is no choice {name!r}.", remedy) from None


def if_enrolled_named(name: str) -> IfEnrolled:
    return choice_named(IfEnrolled, name, "BAD_IF_ENROLLED")
