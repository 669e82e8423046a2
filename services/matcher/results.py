"""What the matcher answers, in this process or across the network."""

from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum


class Decision(StrEnum):
    """Whether two faces are one person's."""

    MATCH = "match"
    REVIEW = "review"  # an officer must look
    NO_MATCH = "no_match"


@dataclass(frozen=True)
class Comparison:
    """How alike two faces are.

    Attributes:
        distance: Euclidean, between templates. Its scale is the encoder's own.
        false_match_rate: The estimated share of pairs of different people who lie at least this close.
        extrapolated: Calibration could not count so low a rate, and the true one is at most that.
        decision: Whether they are one person's.
    """

    distance: float
    false_match_rate: float
    extrapolated: bool
    decision: Decision


@dataclass(frozen=True)
class Verification(Comparison):
    """The `Comparison` of two photos, or of a photo and an enrolled person. It is true only for a match.

    Attributes:
        encoder: Its name.
        warnings: What in the photos makes the answer less sure.
        photo_id: Against an enrolled person, their nearest photo's.
        notice: What a weak encoder costs, and how to change it. Otherwise it is empty.
    """

    encoder: str
    warnings: tuple[str, ...] = ()
    photo_id: str = ""
    notice: str = ""

    def __bool__(self) -> bool:
        """So that `if verify(a, b)` never accepts a stranger."""
        return self.decision is Decision.MATCH


@dataclass(frozen=True)
class Candidate(Comparison):
    """An enrolled person, judged by their nearest photo, against how near the rest of the gallery lies."""

    id: str
    photo_id: str  # that photo's


@dataclass(frozen=True)
class Identification:
    """The result of a search.

    Attributes:
        decision: Never `NO_MATCH` if it is preliminary, or if the photo carries a warning.
        candidates: The nearest people, best first, however far away.
        final: False while only the likelier half of the gallery has been searched.
        gallery_photos: The gallery's size.
        encoder: Its name.
        warnings: What in the photo makes the answer less sure.
        notice: What a weak encoder costs, and how to change it. Otherwise it is empty.
    """

    decision: Decision
    candidates: tuple[Candidate, ...]
    final: bool
    gallery_photos: int
    encoder: str
    warnings: tuple[str, ...] = ()
    notice: str = ""


@dataclass(frozen=True)
class Duplicate(Comparison):
    """Two ids that may be one person."""

    ids: tuple[str, str]  # in order
    case_id: str = ""  # empty past a photo's 10 nearest matches

    @property
    def first_id(self) -> str:
        return self.ids[0]

    @property
    def second_id(self) -> str:
        return self.ids[1]


class Status(StrEnum):
    """What an enrolment did."""

    ENROLLED = "enrolled"  # under a new id
    ADDED = "added"  # to a person who was enrolled already
    REPLACED = "replaced"
    UNCHANGED = "unchanged"  # the id holds this very photo: a retry
    HELD = "held"  # not stored until someone overrules


class Hold(StrEnum):
    """Why a photo is held."""

    DUPLICATE = "duplicate"  # the face may be another id's, or the photo is too poor to tell
    UNLIKE = "unlike"  # the face is unlike the id's own
    DELETED = "deleted"  # a repeated list would bring back what was removed


@dataclass(frozen=True)
class Enrolment:
    """What became of one photo that was sent to be enrolled.

    Attributes:
        id: Whose photo it is.
        status: "enrolled", "added", "replaced", "unchanged", or "held" if it was not stored.
        search: The duplicate check, if one was run.
        warnings: What in the photo makes later searches less sure.
        hold: Why it was held, or what was overruled. Only a caller who may search is told.
        own: The id's own nearest photo, if the face is unlike it.
        case_id: Set if it was referred.
        photo_id: Names this photo among the person's.
        notice: What a weak encoder costs, and how to change it. Otherwise it is empty.
    """

    id: str
    status: Status
    search: Identification | None = None
    warnings: tuple[str, ...] = ()
    hold: Hold | None = None
    own: Candidate | None = None
    case_id: str = ""
    photo_id: str = ""
    notice: str = ""


@dataclass(frozen=True)
class EnrolledPhoto:
    sha256: str  # of the submitted file, in hexadecimal
    enrolled_at: datetime
    jpeg: bytes = field(repr=False)  # the stored face, 240×320; empty unless it was asked for
    photo_id: str


@dataclass(frozen=True)
class Person:
    id: str
    photos: tuple[EnrolledPhoto, ...]  # oldest first


@dataclass(frozen=True)
class Deletion:
    deleted: tuple[str, ...]
    missing: tuple[str, ...]  # not enrolled, or deleted before
    erased: bool  # whether the bytes have already left the store's files


@dataclass(frozen=True)
class Stats:
    people: int
    photos: int
    encoder: str
    fingerprint: str
    dimension: int
    store: str  # "lmdb" or "milvus"
    format_version: int
    notice: str = ""


class CaseKind(StrEnum):
    DUPLICATE = "duplicate"  # are two enrolled ids one person's?
    APPLICATION = "application"  # does a held photo, sent in under the first id, show the second?


class CaseState(StrEnum):
    OPEN = "open"
    SAME_PERSON = "same_person"
    DIFFERENT_PEOPLE = "different_people"


@dataclass(frozen=True)
class Case(Comparison):
    """Two faces for an officer to compare. Galleries store these fields, so a new one needs a default."""

    case_id: str
    kind: CaseKind
    first_id: str
    second_id: str  # the same as the first, for a face that is unlike the id's own
    opened_at: datetime
    opened_by: str
    state: CaseState = CaseState.OPEN
    decided_at: datetime | None = None
    decided_by: str = ""
    note: str = ""
    merged_into: str = ""  # the id that now holds both faces
    photo_status: Status | None = None  # what became of an application's photo; None if it was erased
    replaces: bool = False  # storing the held photo erases the first id's own
    first_jpeg: bytes = field(default=b"", repr=False)  # only when one case is asked for
    second_jpeg: bytes = field(default=b"", repr=False)


@dataclass(frozen=True)
class JournalEntry:
    """One thing that was done to a gallery, or read from it.

    Attributes:
        number: Its place in the journal.
        time: In ISO 8601, UTC.
        actor: A token's name, a certificate or a local user.
        action: Such as "enroll", "search", "read", "decide" or "delete".
        ids: For each of `people`: the id, if it was asked for or is still enrolled.
        people: Keyed hashes of the ids that it concerned.
        photos: The ids of the photos that it concerned.
        cases: And of the cases.
        detail: What came of it. It never holds an id.
        line: As the journal keeps it, with the hashes that chain it.
    """

    number: int
    time: str
    actor: str
    action: str
    ids: tuple[str, ...]
    people: tuple[str, ...]
    photos: tuple[str, ...]
    cases: tuple[str, ...]
    detail: dict[str, str]
    line: str = field(repr=False)
