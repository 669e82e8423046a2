"""What the matcher needs of a place that keeps a gallery."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol, TypeAlias

import msgspec

from passframe.common.arrays import Floats
from passframe.common.errors import UnavailableError
from passframe.services.matcher.distance import Neighbour
from passframe.services.matcher.stores.journal import Entry, Event
from passframe.services.matcher.stores.pseudonyms import Pseudonyms, Removal

FORMAT_VERSION = 2
PARTITIONS = (0, 1)
PAGE_SIZE = 500  # people, cases or entries at a time; with faces, about 10 MB


@dataclass(frozen=True)
class EncoderId:
    name: str
    fingerprint: str  # templates may be compared only if this is the same
    dimension: int
    parameter_bytes: int
    parameter_sha256: str


class KeptEncoder(NamedTuple):
    """A gallery keeps its encoder's parameters, so it outlives a release that ships other ones."""

    id: EncoderId
    parameters: bytes

    @classmethod
    def of(cls, name: str, fingerprint: str, dimension: int, parameters: bytes) -> "KeptEncoder":
        digest = hashlib.sha256(parameters).hexdigest()
        return cls(EncoderId(name, fingerprint, dimension, len(parameters), digest), parameters)

    @property
    def intact(self) -> bool:
        return hashlib.sha256(self.parameters).hexdigest() == self.id.parameter_sha256


class Record(NamedTuple):
    """One enrolled photo."""

    id: str
    digest: bytes  # SHA-256 of what was submitted, by which a retry is known
    enrolled_at: int  # seconds since 1970, UTC
    partition: int
    template: Floats
    portrait: bytes  # empty unless it was asked for


class Case(msgspec.Struct, frozen=True):
    """Something for an officer to decide. Unlike a journal entry, it is erased with the people it names."""

    id: str  # from `Pseudonyms.case`
    people: tuple[str, ...]  # every id that the content names, and at least one
    is_open: bool
    rank: float  # its place in the queue, least first
    content: bytes
    portrait: bytes = b""  # a held application's face; empty unless it was asked for


@dataclass
class Change:
    """One commit. Removals come before additions."""

    remove: list[str] = field(default_factory=list)  # people, with every case that names them
    add: list[Record] = field(default_factory=list)
    remove_photos: list[tuple[str, bytes]] = field(default_factory=list)  # ids and digests; cases stay
    cases: list[Case] = field(default_factory=list)  # each replaces the case of its id
    remove_cases: list[str] = field(default_factory=list)
    events: list[Event] = field(default_factory=list)


Plan: TypeAlias = Callable[[], Change]
Reencoding: TypeAlias = Callable[[list[bytes]], Floats]  # portraits to templates


class Store(Protocol):
    """Safe to share between threads. Every read sees every write that has returned, in any process."""

    kind: str
    format_version: int
    erases: bool  # whether removed bytes have left the disk when `update` returns
    writable: bool
    pseudonyms: Pseudonyms

    def encoder(self) -> EncoderId: ...

    def kept_encoder(self) -> KeptEncoder: ...

    def count_people(self) -> int: ...

    def count_photos(self) -> int: ...

    def revision(self) -> int | None:
        """A number that grows whenever photos are added or removed. None if the store cannot tell."""

    def sample(self, count: int) -> list[Record]:
        """Up to `count` photos from all over the gallery, without portraits. The choice is repeatable."""

    def enrolled(self, people: Sequence[str]) -> set[str]:
        """Those of these ids that the gallery holds."""

    def ids_of(self, pseudonyms: Sequence[str]) -> dict[str, str]:
        """The id behind each pseudonym, for those who are enrolled."""

    def records(self, people: Sequence[str], portraits: bool = False) -> list[Record]:
        """Each person's, oldest first; none for an unknown id."""

    def page(self, token: str, size: int) -> tuple[list[str], str]:
        """Up to `size` ids, and the next page's token. An empty token starts, and ends, the list."""

    def nearest(
        self,
        encoder: EncoderId,
        probes: Floats,
        top: int,
        partitions: Sequence[int] = PARTITIONS,
        left_out: Sequence[str] = (),
    ) -> list[list[Neighbour]]:
        """Each probe's `top` nearest people, just as brute force ranks them at one moment.

        `left_out` is empty, or names for each probe a person whom it must not find.
        """

    def were_removed(self, removals: Sequence[Removal]) -> set[Removal]:
        """Those that ever happened, even if the person or the photo has come back since."""

    def tombstones(self) -> list[int]:
        """Of everything that was ever removed."""

    def case_ids(self, is_open: bool | None = None, people: Sequence[str] | None = None) -> list[str]:
        """By rank, then by id. With `people`, only the cases that name one of them."""

    def cases(self, ids: Sequence[str], portraits: bool = False) -> list[Case]:
        """In the order asked for; none for an unknown id."""

    def journal_length(self) -> int:
        """The last entry's number."""

    def journal(self, token: str, size: int) -> tuple[list[Entry], str]:
        """The checked entries of the next `size` numbers, and the next page's token.

        A token is the number after which to start. An empty token starts, and ends, the journal.
        """

    def history(self, person: str) -> list[Entry]:
        """The entries that name this id, oldest first, whether or not it is enrolled now."""

    def update(self, plan: Plan, encoder: EncoderId | None = None) -> None:
        """Make the plan's change and its entries durable, together. Nobody else changes anything meanwhile.

        The plan may read the store but not write to it.
        """

    def log(self, events: Sequence[Event]) -> None:
        """Journal, durably, what changes nothing. A store that is not writable does nothing."""

    def locked(self) -> AbstractContextManager[object]:
        """Keep every other writer's changes out."""

    def warm(self) -> None:
        """Do now what the first search would have to."""

    def reencode(self, encoder: KeptEncoder, encode: Reencoding) -> Iterator[int]:
        """Yield the photos done at each step. The old encoder stays in force until the last."""


class Draft(Store, Protocol):
    """A new gallery that is being filled from another. Nobody else can open it."""

    def absorb(self, change: Change, entries: Sequence[Entry] = (), tombstones: Sequence[int] = ()) -> None:
        """Store just these, adding no entry and no tombstone."""

    def publish(self) -> None:
        """Let others open it."""

    def destroy(self) -> None: ...


def id_pages(page: Callable[[str, int], tuple[list[str], str]]) -> Iterator[list[str]]:
    """Everyone who stays enrolled while this runs. Someone who is enrolled anew may come twice."""
    ids, token = page("", PAGE_SIZE)
    yield ids
    while token:
        ids, token = page(token, PAGE_SIZE)
        yield ids


def require_encoder(current: EncoderId, used: EncoderId | None) -> None:
    if used is not None and used.fingerprint != current.fingerprint:
        cause = f"The gallery's encoder became {current.name} while this request was on its way."
        raise UnavailableError("ENCODER_CHANGED", cause, "Send the request again.")
