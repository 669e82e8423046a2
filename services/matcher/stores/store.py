"""What the matcher needs of a place that keeps a gallery."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol, TypeAlias

from passframe.common.arrays import Floats
from passframe.common.errors import BadInputError, SetupError, UnavailableError
from passframe.services.matcher.distance import Neighbour

PARTITIONS = (0, 1)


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


@dataclass
class Change:
    """Removals, of whole people, come before additions."""

    remove: list[str] = field(default_factory=list)
    add: list[Record] = field(default_factory=list)
    new: set[str] = field(default_factory=set)  # ids that the plan found unused, and relies on being so


Plan: TypeAlias = Callable[[], Change]
Reencoding: TypeAlias = Callable[[list[bytes]], Floats]  # portraits to templates


class Store(Protocol):
    """Safe to share between threads. Every read sees every write that has returned, in any process."""

    kind: str
    format_version: int
    serialises_writes: bool  # whether nothing else can be written while a plan runs
    erases: bool  # whether removed bytes have left the disk when `update` returns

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

    def update(self, plan: Plan, encoder: EncoderId | None = None) -> None:
        """Make the plan's change durable. The plan may read the store, and may be run more than once."""

    def warm(self) -> None:
        """Do now what the first search would have to."""

    def reencode(self, encoder: KeptEncoder, encode: Reencoding) -> Iterator[int]:
        """Yield the photos done at each step. The old encoder stays in force until the last."""

    def publish(self) -> None:
        """Let others open a store that was created as a draft."""

    def destroy(self) -> None:
        """Remove a draft."""


def require_encoder(current: EncoderId, used: EncoderId | None) -> None:
    if used is not None and used.fingerprint != current.fingerprint:
        cause = f"The gallery's encoder became {current.name} while this request was on its way."
        raise UnavailableError("ENCODER_CHANGED", cause, "Send the request again.")


def require_format(found: str, known: int) -> None:
    if found != str(known):
        cause = f"The gallery has format {found[:16]}; this release reads format {known}."
        raise SetupError("UNKNOWN_FORMAT", cause, "Upgrade passframe.")


def damaged(part: str) -> SetupError:
    return SetupError("GALLERY_DAMAGED", f"The gallery's {part} is damaged or missing.", "Restore a backup.")


def bad_page_token() -> BadInputError:
    return BadInputError("BAD_PAGE_TOKEN", "The page token is not this gallery's.", "Start without one.")


def unfinished_copy() -> SetupError:
    cause = "The gallery is a backup or a restore that has not finished, so people are missing from it."
    return SetupError("UNFINISHED_COPY", cause, "If that is no longer running, remove this copy and redo it.")
