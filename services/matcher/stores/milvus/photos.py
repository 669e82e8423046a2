"""The collection that has a row for each photo. Ids are in hexadecimal, so none is quoted in a filter."""

import base64
import json
import re
import secrets
import time
from collections.abc import Sequence
from typing import NamedTuple

import msgspec
import numpy as np

from passframe.common.errors import BadInputError, PassframeError, SetupError
from passframe.services.matcher.stores.errors import bad_page_token
from passframe.services.matcher.stores.milvus.connection import (
    MAX_TEXT,
    Connection,
    DataType,
    MilvusClient,
    Row,
)
from passframe.services.matcher.stores.store import PARTITIONS, EncoderId, Record

PUBLISHED = "no"  # otherwise the draft property tells which copy is being made
_FORMAT, _ENCODER, _DRAFT = (f"passframe.{name}" for name in ("format", "encoder", "draft"))
_IDS_AT_ONCE = 200  # with their faces, a few megabytes; Milvus refuses an answer of over 100 MiB


class Description(NamedTuple):
    format: str
    encoder: EncoderId
    draft: str


def partition_name(partition: int) -> str:
    return f"partition_{partition}"


def id_in(row: Row) -> str:
    return bytes.fromhex(row["person"]).decode()


def as_text(portrait: bytes) -> str:
    if len(text := base64.b64encode(portrait).decode()) > MAX_TEXT:
        cause = f"A face takes {len(portrait):,} bytes, which is more than Milvus can hold."
        raise BadInputError("PORTRAIT_TOO_LARGE", cause, "Enrol a photo with less noise.")
    return text


def rows_for(records: Sequence[Record]) -> list[Row]:
    """Keys sort by id, then by age."""
    now = time.time_ns()
    return [
        {
            "key": f"{_hex(record.id)}-{now:016x}{place:08x}{secrets.token_hex(8)}",
            "person": _hex(record.id),
            "is_first": False,  # format 1 counted people by it, and Milvus cannot drop a field
            "digest": record.digest.hex(),
            "enrolled_at": record.enrolled_at,
            "part": record.partition,
            "template": record.template.tolist(),
            "portrait": as_text(record.portrait),
        }
        for place, record in enumerate(records)
    ]


class Photos:
    def __init__(self, connection: Connection) -> None:
        self.connection, self.name = connection, connection.gallery

    def describe(self) -> Description | None:
        """None if there is no such collection."""
        if not self.connection.call("has_collection", self.name):
            return None
        properties = self.connection.call("describe_collection", self.name)["properties"]
        if _FORMAT not in properties:
            raise SetupError("NOT_A_GALLERY", "That collection is another program's.", "Choose another name.")
        encoder = msgspec.json.decode(bytes.fromhex(properties[_ENCODER]), type=EncoderId)
        return Description(properties[_FORMAT], encoder, properties[_DRAFT])

    def create(self, description: Description) -> None:
        schema = MilvusClient.create_schema()
        schema.add_field("key", DataType.VARCHAR, max_length=600, is_primary=True)
        schema.add_field("person", DataType.VARCHAR, max_length=512)
        schema.add_field("is_first", DataType.BOOL)
        schema.add_field("digest", DataType.VARCHAR, max_length=64)
        schema.add_field("enrolled_at", DataType.INT64)
        schema.add_field("part", DataType.INT8)
        schema.add_field("template", DataType.FLOAT_VECTOR, dim=description.encoder.dimension)
        schema.add_field("portrait", DataType.VARCHAR, max_length=MAX_TEXT, mmap_enabled=True)
        encoder = msgspec.json.encode(description.encoder).hex()
        properties = {_FORMAT: description.format, _ENCODER: encoder, _DRAFT: description.draft}
        self.connection.create(self.name, schema, properties)

    def load(self) -> None:
        """Also finishes a creation that was cut short."""
        present = self.connection.call("list_partitions", self.name)
        for partition in set(map(partition_name, PARTITIONS)).difference(present):
            try:
                self.connection.call("create_partition", self.name, partition)
            except PassframeError:
                if not self.connection.call("has_partition", self.name, partition):
                    raise
        self.connection.load(self.name, "template", "person")

    def set_format(self, version: int) -> None:
        self.connection.call("alter_collection_properties", self.name, {_FORMAT: str(version)})

    def publish(self) -> None:
        self.connection.call("alter_collection_properties", self.name, {_DRAFT: PUBLISHED})

    def rows_of(self, people: Sequence[str], *fields: str) -> list[Row]:
        return self._rows_with("person", sorted(set(map(_hex, people))), ["key", "person", *fields])

    def has_all(self, keys: list[str]) -> bool:
        return len(self._rows_with("key", keys, ["key"])) == len(keys)

    def records(self, people: Sequence[str], portraits: bool) -> list[Record]:
        rows = self.rows_of(people, "digest", "enrolled_at", "part", "template", *["portrait"] * portraits)
        places = {person: place for place, person in enumerate(people)}
        return [
            Record(
                id_in(row),
                bytes.fromhex(row["digest"]),
                row["enrolled_at"],
                row["part"],
                np.array(row["template"], np.float32),
                base64.b64decode(row["portrait"]) if portraits else b"",
            )
            for row in sorted(rows, key=lambda row: (places[id_in(row)], row["key"]))
        ]

    def page(self, token: str, size: int) -> tuple[list[str], str]:
        if not re.fullmatch("[0-9a-f]{0,512}", token):
            raise bad_page_token()
        # A person's keys start "ID-", and "." comes next. With `iterator`, Milvus gives the least keys.
        rows = self.connection.query(
            self.name, f'key > "{token}."', ["person"], limit=size + 1, iterator="True"
        )
        people = sorted({id_in(row) for row in rows})[:size]
        return people, _hex(people[-1]) if len(rows) > size else ""

    def add(self, rows: list[Row]) -> None:
        for partition in PARTITIONS:
            chosen = [row for row in rows if row["part"] == partition]
            self.connection.upsert(self.name, chosen, partition_name=partition_name(partition))

    def remove(self, keys: list[str]) -> None:
        self.connection.delete(self.name, keys)

    def _rows_with(self, field: str, values: list[str], fields: list[str]) -> list[Row]:
        parts = (values[start : start + _IDS_AT_ONCE] for start in range(0, len(values), _IDS_AT_ONCE))
        conditions = (f"{field} in {json.dumps(part)}" for part in parts)
        return [row for each in conditions for row in self.connection.query(self.name, each, fields)]


def _hex(person: str) -> str:
    return person.encode().hex()
