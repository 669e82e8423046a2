"""Keyed hashes, which stand for people and photos wherever bytes cannot be erased."""

import hashlib
import re
import secrets
from dataclasses import dataclass, field
from typing import TypeAlias

# A photo's removal from an id, by its digest; or with None, the removal of the id itself.
Removal: TypeAlias = tuple[str, bytes | None]

CASE_ID = re.compile("[0-9a-f]{16}")
PERSON_PSEUDONYM = re.compile("[0-9a-f]{32}")


@dataclass(frozen=True)
class Pseudonyms:
    """Each gallery has its own key, which its copies keep."""

    key: bytes = field(default_factory=lambda: secrets.token_bytes(32), repr=False)

    def person(self, person: str) -> str:
        return self._hash(b"person", 16, person.encode()).hex()

    def photo(self, digest: bytes) -> str:
        """The photo's id, from the SHA-256 of its file."""
        return self._hash(b"photo", 8, digest).hex()

    def case(self, *texts: str) -> str:
        """The id of the case about these things."""
        return self._hash(b"case", 8, *map(str.encode, texts)).hex()

    def tombstone(self, removal: Removal) -> int:
        person, digest = removal
        parts = (person.encode(),) if digest is None else (person.encode(), digest)
        return int.from_bytes(self._hash(b"tombstone", 8, *parts))

    def _hash(self, purpose: bytes, size: int, *parts: bytes) -> bytes:
        message = b"".join(len(part).to_bytes(4) + part for part in parts)
        return hashlib.blake2b(message, digest_size=size, key=self.key, person=purpose).digest()
