"""What can still be read of a gallery that may be damaged."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Protocol, TypeAlias

from passframe.services.matcher.stores.journal import Head
from passframe.services.matcher.stores.pseudonyms import Pseudonyms
from passframe.services.matcher.stores.store import Case, EncoderId, KeptEncoder, Record


@dataclass(frozen=True)
class Damage:
    """Something in a gallery that fails its check."""

    part: str  # the file or the collection
    problem: str  # a sentence
    id: str | None = None  # whose record it is, if that can be told
    photo: str | None = None  # the photo's id, likewise
    lost: bool = True  # false if a salvage keeps all the same what it held


Part: TypeAlias = Record | Case | int | Damage  # a number is a tombstone


class Remains(Protocol):
    pseudonyms: Pseudonyms
    encoder: EncoderId
    head: Head

    def kept_encoder(self) -> KeptEncoder:
        """It raises `GALLERY_DAMAGED` if the parameters are."""

    def parts(self) -> Iterator[Part]:
        """Every whole photo, case and tombstone, and all damage outside the journal and the encoder."""

    def lines(self) -> Iterator[bytes]:
        """The journal's, up to `head`, unchecked."""
