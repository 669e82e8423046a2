"""A gallery in Milvus, which any number of matchers may share. Ids are in hexadecimal, so none is quoted."""

import base64
import json
import random
import re
import secrets
import threading
import time
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from passframe.common.arrays import Floats
from passframe.common.errors import BadInputError, SetupError, UnavailableError
from passframe.services.matcher.distance import Neighbour, check_templates, distances, nearest_people
from passframe.services.matcher.stores import milvus_collection
from passframe.services.matcher.stores.milvus_collection import MAX_TEXT, Collection, partition_name
from passframe.services.matcher.stores.store import (
    PARTITIONS,
    Change,
    EncoderId,
    KeptEncoder,
    Plan,
    Record,
    Reencoding,
    bad_page_token,
    require_encoder,
    unfinished_copy,
)

_MAX_HITS = 16_384  # Milvus's limit for one probe
_ROUNDING = 1e-4  # Milvus sums in float32, in any order: a generous share of the squares involved
_IDS_AT_ONCE = 1000
_ATTEMPTS = 8  # at a write that another matcher's keeps meeting


def open_collection(uri: str, encoder: KeptEncoder | None, draft: bool) -> "MilvusStore | None":
    collection = Collection(uri)
    made = encoder is not None and collection.describe() is None and collection.create(encoder, draft)
    if (found := collection.describe()) is None:
        return None
    if found[1] and not (made and draft):
        raise unfinished_copy()
    if draft and not made:
        return None
    collection.load()
    return MilvusStore(collection, found[0])


class MilvusStore:
    kind = "milvus"
    format_version = milvus_collection.FORMAT_VERSION
    serialises_writes = False
    erases = False

    def __init__(self, collection: Collection, encoder: EncoderId) -> None:
        self._collection, self._encoder = collection, encoder
        self._writing = threading.Lock()  # this process, at least, need not race itself

    def encoder(self) -> EncoderId:
        return self._encoder

    def kept_encoder(self) -> KeptEncoder:
        return self._collection.kept_encoder(self._encoder)

    def count_people(self) -> int:
        return self._count("is_first == true")

    def count_photos(self) -> int:
        return self._count("")

    def revision(self) -> None:
        return None

    def sample(self, count: int) -> list[Record]:
        return self.records(self.page("", count)[0])[:count]

    def enrolled(self, people: Sequence[str]) -> set[str]:
        return {_id(row) for row in self._rows(people)}

    def records(self, people: Sequence[str], portraits: bool = False) -> list[Record]:
        fields = ["digest", "enrolled_at", "part", "template", *["portrait"] * portraits]
        places = {person: place for place, person in enumerate(people)}
        return [
            Record(
                _id(row),
                bytes.fromhex(row["digest"]),
                row["enrolled_at"],
                row["part"],
                np.array(row["template"], np.float32),
                base64.b64decode(row["portrait"]) if portraits else b"",
            )
            for row in sorted(self._rows(people, *fields), key=lambda row: (places[_id(row)], row["key"]))
        ]

    def page(self, token: str, size: int) -> tuple[list[str], str]:
        if not re.fullmatch("[0-9a-f]{0,512}", token):
            raise bad_page_token()
        # A person's keys start "ID-", and "." comes next. With `iterator`, Milvus gives the least keys.
        rows = self._collection.query(f'key > "{token}."', ["person"], limit=size + 1, iterator="True")
        people = sorted({_id(row) for row in rows})[:size]
        return people, _hex(people[-1]) if len(rows) > size else ""

    def nearest(
        self,
        encoder: EncoderId,
        probes: Floats,
        top: int,
        partitions: Sequence[int] = PARTITIONS,
        left_out: Sequence[str] = (),
    ) -> list[list[Neighbour]]:
        """Milvus shortlists, and our own distance ranks. A list that may be too short is fetched again."""
        require_encoder(self._encoder, encoder)
        check_templates(probes, encoder.dimension)
        results: list[list[Neighbour]] = [[] for _ in probes]
        open_probes, limit = list(range(len(probes))), 2 * top + 8
        while open_probes:
            shortlists = self._collection.call(
                "search",
                probes[open_probes].astype(np.float32).tolist(),
                limit=limit,
                output_fields=["person", "digest", "template"],
                partition_names=list(map(partition_name, partitions)),
                search_params={"metric_type": "L2"},
                consistency_level="Strong",
            )
            asked, open_probes = open_probes, []
            for at, hits in zip(asked, shortlists, strict=True):
                ranked = _ranked([hit["entity"] for hit in hits], probes[at])
                results[at] = nearest_people((n for n in ranked if not left_out or n.id != left_out[at]), top)
                if len(hits) == limit < _MAX_HITS and not _clear_of(results[at], top, ranked[-1], probes[at]):
                    open_probes.append(at)
            limit = min(4 * limit, _MAX_HITS)
        return results

    def update(self, plan: Plan, encoder: EncoderId | None = None) -> None:
        require_encoder(self._encoder, encoder)
        with self._writing:
            for attempt in range(_ATTEMPTS):
                if self._apply(plan()):
                    return
                time.sleep(random.uniform(0, 0.02 * 2**attempt))
        raise UnavailableError("ID_CONTENDED", "Other matchers keep writing the same id.", "Try again.")

    def warm(self) -> None:
        self.nearest(self._encoder, np.ones((1, self._encoder.dimension), np.float32), 1)

    def reencode(self, encoder: KeptEncoder, encode: Reencoding) -> Iterator[int]:
        cause = "A Milvus gallery cannot change its encoder while other matchers may be using it."
        raise SetupError(
            "NOT_ATOMIC", cause, "Copy it to a folder, re-encode that, and copy it to a new URI."
        )

    def publish(self) -> None:
        self._collection.publish()

    def destroy(self) -> None:
        self._collection.drop()

    def _apply(self, change: Change) -> bool:
        """False, with nothing changed, if another matcher wrote one of these ids at the same moment.

        Milvus has no transactions. So each writer adds, then looks: of two that meet, at least one sees
        the other and withdraws. Removals come last, so a crash loses nothing.
        """
        added = list({record.id for record in change.add})
        known = self._rows([*added, *change.remove])
        removed = set(change.remove)
        if (started := {_id(row) for row in known} - removed) & change.new:
            return False
        rows: list[dict[str, Any]] = []
        for record in change.add:
            rows.append(self._row(record, len(rows), record.id not in started))
            started.add(record.id)
        for partition in PARTITIONS:
            if chosen := [row for row in rows if row["part"] == partition]:
                self._collection.call("upsert", chosen, partition_name=partition_name(partition))
        if {row["key"] for row in self._rows(added)} - {row["key"] for row in (*known, *rows)}:
            self._delete(rows)
            return False
        self._delete([row for row in known if _id(row) in removed])
        return True

    def _row(self, record: Record, place: int, first: bool) -> dict[str, Any]:
        """Keys sort by id, then by age."""
        check_templates(record.template, self._encoder.dimension)
        if len(portrait := base64.b64encode(record.portrait).decode()) > MAX_TEXT:
            cause = f"A face takes {len(record.portrait):,} bytes, which is more than Milvus can hold."
            raise BadInputError("PORTRAIT_TOO_LARGE", cause, "Enrol a photo with less noise.")
        return {
            "key": f"{_hex(record.id)}-{time.time_ns():016x}{place:08x}{secrets.token_hex(8)}",
            "person": _hex(record.id),
            "is_first": first,
            "digest": record.digest.hex(),
            "enrolled_at": record.enrolled_at,
            "part": record.partition,
            "template": record.template.tolist(),
            "portrait": portrait,
        }

    def _rows(self, people: Sequence[str], *fields: str) -> list[dict[str, Any]]:
        wanted, rows = sorted(set(map(_hex, people))), []
        for start in range(0, len(wanted), _IDS_AT_ONCE):
            condition = f"person in {json.dumps(wanted[start : start + _IDS_AT_ONCE])}"
            rows += self._collection.query(condition, ["key", "person", *fields])
        return rows

    def _delete(self, rows: list[dict[str, Any]]) -> None:
        if rows:
            self._collection.call("delete", [row["key"] for row in rows])

    def _count(self, condition: str) -> int:
        return int(self._collection.query(condition, ["count(*)"])[0]["count(*)"])


def _hex(person: str) -> str:
    return person.encode().hex()


def _id(row: dict[str, Any]) -> str:
    return bytes.fromhex(row["person"]).decode()


def _ranked(rows: list[dict[str, Any]], probe: Floats) -> list[Neighbour]:
    templates = np.array([row["template"] for row in rows], np.float32).reshape(-1, len(probe))
    digests = (bytes.fromhex(row["digest"]) for row in rows)
    return sorted(map(Neighbour, distances(templates, probe).tolist(), map(_id, rows), digests, templates))


def _clear_of(found: list[Neighbour], top: int, last: Neighbour, probe: Floats) -> bool:
    """Whether nothing that Milvus put after the `last` hit could be among the `top`."""
    slack = _ROUNDING * (last.distance**2 + float(probe @ probe))
    return len(found) == top and found[-1].distance ** 2 < last.distance**2 - slack
