"""What the matcher is asked, and the limits on it."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Generic, TypeVar

from passframe.common.errors import BadInputError

T = TypeVar("T")
Face_co = TypeVar("Face_co", covariant=True)

# A tenth of the 1 % that an office can bear: another camera or population can raise the rate severalfold.
DEFAULT_FALSE_ALARM_RATE = 0.001
DEFAULT_REVIEW_RATE = 0.03  # about where the share of renewals that are missed is as large
DEFAULT_TOP = 10
MAX_TOP = 1000
MAX_PAGE_SIZE = 1000
MAX_ID_BYTES = 256
MAX_AMONG = 100_000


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
class Application(Generic[Face_co]):
    """One photo to enrol."""

    id: str
    face: Face_co
    if_enrolled: IfEnrolled = IfEnrolled.REFUSE
    unless_duplicate: Search | None = None  # hold it back unless this search for others says no match
    # In a bulk enrolment: once one such photo has been accepted for the id, the later ones are added to it.
    one_of_several: bool = False

    def of(self, face: T) -> "Application[T]":
        """The same application, with the face in another form."""
        return Application(self.id, face, self.if_enrolled, self.unless_duplicate, self.one_of_several)


def check_id(person: str) -> str:
    remedy = f"Give any text of 1 to {MAX_ID_BYTES} bytes in UTF-8."
    try:
        length = len(person.encode())
    except (UnicodeEncodeError, AttributeError):
        raise BadInputError("BAD_ID", "The id is not text.", remedy) from None
    if not 0 < length <= MAX_ID_BYTES:
        raise BadInputError("BAD_ID", f"The id has {length:,} bytes.", remedy)
    return person


def if_enrolled_named(name: str) -> IfEnrolled:
    try:
        return IfEnrolled(name)
    except ValueError:
        remedy = f"Use one of {', '.join(IfEnrolled)}."
        raise BadInputError("BAD_IF_ENROLLED", f"There is no choice {name!r}.", remedy) from None
