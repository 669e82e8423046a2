"""A collection used as a sorted map from keys to texts. Keys are plain ASCII, in parts joined by hyphens."""

import json
from collections.abc import Iterable, Mapping

from passframe.services.matcher.stores.milvus.connection import MAX_TEXT, Connection, DataType, MilvusClient

_KEYS_AT_ONCE = 400  # of the largest texts, well under Milvus's 100 MiB for an answer
_RANGE_AT_ONCE = 1500  # likewise, just under
_PREFIXES_AT_ONCE = 32


class Texts:
    def __init__(self, connection: Connection, suffix: str) -> None:
        self._connection, self.name = connection, f"{connection.gallery}_{suffix}"

    def exists(self) -> bool:
        return bool(self._connection.call("has_collection", self.name))

    def create(self) -> None:
        schema = MilvusClient.create_schema()
        schema.add_field("key", DataType.VARCHAR, max_length=200, is_primary=True)
        schema.add_field("piece", DataType.VARCHAR, max_length=MAX_TEXT)
        schema.add_field("unused", DataType.FLOAT_VECTOR, dim=2)  # Milvus wants a vector in every collection
        self._connection.create(self.name, schema, {})

    def load(self) -> None:
        self._connection.load(self.name, "unused")

    def get(self, keys: Iterable[str]) -> dict[str, str]:
        """Of those that exist."""
        wanted, found = sorted(set(keys)), dict[str, str]()
        for start in range(0, len(wanted), _KEYS_AT_ONCE):
            found |= self._where(f"key in {json.dumps(wanted[start : start + _KEYS_AT_ONCE])}")
        return found

    def under(self, *prefixes: str) -> dict[str, str]:
        """Those whose keys are one of the prefixes, a hyphen and more."""
        found: dict[str, str] = {}
        for start in range(0, len(prefixes), _PREFIXES_AT_ONCE):
            found |= self._all_where(" or ".join(map(_under, prefixes[start : start + _PREFIXES_AT_ONCE])))
        return found

    def between(self, after: str, before: str) -> dict[str, str]:
        return self._all_where(_between(after, before))

    def first_under(self, prefix: str, count: int) -> dict[str, str]:
        return self._where(_under(prefix), limit=count, iterator="True")

    def count_under(self, prefix: str) -> int:
        return self._connection.count(self.name, _under(prefix))

    def put(self, texts: Mapping[str, str]) -> None:
        rows = [{"key": key, "piece": text, "unused": [0.0, 0.0]} for key, text in texts.items()]
        self._connection.upsert(self.name, rows)

    def delete(self, keys: Iterable[str]) -> None:
        self._connection.delete(self.name, list(keys))

    def _all_where(self, condition: str) -> dict[str, str]:
        """In the order of their keys. With `iterator`, Milvus gives the least ones."""
        found, rest = dict[str, str](), condition
        while True:
            page = self._where(rest, limit=_RANGE_AT_ONCE, iterator="True")
            found |= page
            if len(page) < _RANGE_AT_ONCE:
                return found
            rest = f'({condition}) and key > "{max(page)}"'

    def _where(self, condition: str, **options: object) -> dict[str, str]:
        rows = self._connection.query(self.name, condition, ["key", "piece"], **options)
        return dict(sorted((row["key"], row["piece"]) for row in rows))


def _under(prefix: str) -> str:
    return _between(f"{prefix}-", f"{prefix}.")  # a full stop comes next after a hyphen


def _between(after: str, before: str) -> str:
    return f'(key > "{after}" and key < "{before}")'
