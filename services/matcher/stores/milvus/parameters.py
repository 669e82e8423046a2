"""Keeps the encoder's parameters, in pieces, in the collection NAME_encoder."""

import base64

from passframe.services.matcher.stores.errors import damaged
from passframe.services.matcher.stores.milvus.connection import Connection
from passframe.services.matcher.stores.milvus.texts import Texts
from passframe.services.matcher.stores.store import EncoderId, KeptEncoder

_PIECE_BYTES = 48_000  # fits a field in base64


class Parameters(Texts):
    def __init__(self, connection: Connection) -> None:
        super().__init__(connection, "encoder")

    def keep(self, encoder: KeptEncoder) -> None:
        self.create()
        pieces = {key: encoder.parameters[at : at + _PIECE_BYTES] for key, at in _starts(encoder.id).items()}
        self.put({key: base64.b64encode(piece).decode() for key, piece in pieces.items()})

    def kept_encoder(self, encoder: EncoderId) -> KeptEncoder:
        pieces = {}
        if self.exists():
            self.load()
            pieces = self.get(_starts(encoder))
        kept = KeptEncoder(
            encoder, b"".join(base64.b64decode(pieces.get(key, "")) for key in _starts(encoder))
        )
        if not kept.intact:
            raise damaged(f"collection {self.name}")
        return kept


def _starts(encoder: EncoderId) -> dict[str, int]:
    """Where each key's piece starts."""
    return {f"{encoder.parameter_sha256}-{at}": at for at in range(0, encoder.parameter_bytes, _PIECE_BYTES)}
