"""The collection NAME_ledger: the journal, the people, the cases and the tombstones."""

import base64
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import msgspec

from passframe.common.errors import BadInputError
from passframe.services.matcher.stores import journal
from passframe.services.matcher.stores.errors import damaged
from passframe.services.matcher.stores.journal import Entry, Head
from passframe.services.matcher.stores.milvus.connection import MAX_TEXT, Connection
from passframe.services.matcher.stores.milvus.photos import as_text
from passframe.services.matcher.stores.milvus.texts import Texts
from passframe.services.matcher.stores.pseudonyms import CASE_ID, PERSON_PSEUDONYM, Pseudonyms
from passframe.services.matcher.stores.store import Case

_KEY = "key"


class _Listed(msgspec.Struct, array_like=True, frozen=True, order=True):
    """What orders a case without reading it."""

    rank: float
    id: str
    is_open: bool


@dataclass
class Edits:
    """Changes to the ledger. Making them twice does no harm."""

    puts: dict[str, str] = field(default_factory=dict)
    deletes: list[str] = field(default_factory=list)  # but not if they are also put

    def add_entries(self, head: Head, entries: Sequence[Entry]) -> None:
        for entry in entries:
            place = f"{entry.number:016}-{entry.hash}"
            self.puts[f"entry-{place}"] = journal.line_of(entry).decode()
            self.puts |= {f"mention-{person}-{place}": "" for person in entry.people}
        tips = head.after(entries).tips  # last, so that a tip is never seen before its entry
        self.puts |= {f"tip-{entry.hash}": str(entry.number) for entry in entries if entry.hash in tips}
        self.deletes += [f"tip-{tip}" for tip in head.tips if tip not in tips]

    def change_people(self, arrived: Iterable[str], departed: Iterable[str], pseudonyms: Pseudonyms) -> None:
        self.puts |= {f"person-{pseudonyms.person(person)}": person.encode().hex() for person in arrived}
        self.deletes += [f"person-{pseudonyms.person(person)}" for person in departed]

    def add_tombstones(self, tombstones: Iterable[int]) -> None:
        self.puts |= {f"tombstone-{value:016x}": "" for value in tombstones}

    def change_cases(self, written: Iterable[Case], removed: Iterable[Case], pseudonyms: Pseudonyms) -> None:
        self.deletes += [
            f"{kind}-{case.id}" for case in removed for kind in ("case", "face", *_lists_of(case, pseudonyms))
        ]
        for case in written:
            text = msgspec.json.encode(msgspec.structs.replace(case, portrait=b"")).decode()
            if len(text.encode()) > MAX_TEXT:
                raise BadInputError(
                    "CASE_TOO_LARGE", "The case is more than Milvus can hold.", "Shorten its note."
                )
            listed = msgspec.json.encode(_Listed(case.rank, case.id, case.is_open)).decode()
            self.puts[f"face-{case.id}"] = as_text(case.portrait)
            self.puts[f"case-{case.id}"] = text
            self.puts |= {f"{name}-{case.id}": listed for name in _lists_of(case, pseudonyms)}


class Ledger(Texts):
    def __init__(self, connection: Connection) -> None:
        super().__init__(connection, "ledger")

    def edit(self, edits: Edits) -> None:
        self.put(edits.puts)
        self.delete(key for key in edits.deletes if key not in edits.puts)

    def pseudonyms(self) -> Pseudonyms | None:
        key = self.get([_KEY]).get(_KEY)
        return Pseudonyms(bytes.fromhex(key)) if key else None

    def keep_key(self, pseudonyms: Pseudonyms) -> None:
        self.put({_KEY: pseudonyms.key.hex()})

    def count_people(self) -> int:
        return self.count_under("person")

    def people(self, count: int | None = None) -> list[str]:
        """In the order of their pseudonyms, so the first few are a fair sample."""
        found = self.under("person") if count is None else self.first_under("person", count)
        return [bytes.fromhex(person).decode() for person in found.values()]

    def ids_of(self, pseudonyms: Sequence[str]) -> dict[str, str]:
        found = self.get(f"person-{each}" for each in pseudonyms if PERSON_PSEUDONYM.fullmatch(each))
        return {_last_part(key): bytes.fromhex(person).decode() for key, person in found.items()}

    def tombstones(self, among: Iterable[int] | None = None) -> list[int]:
        keys = (
            self.under("tombstone") if among is None else self.get(f"tombstone-{each:016x}" for each in among)
        )
        return [int(_last_part(key), 16) for key in keys]

    def case_ids(self, is_open: bool | None, pseudonyms: set[str] | None) -> list[str]:
        lists = ["queue"] if pseudonyms is None else [f"party-{pseudonym}" for pseudonym in pseudonyms]
        found = {msgspec.json.decode(text, type=_Listed) for text in self.under(*lists).values()}
        return [case.id for case in sorted(found) if is_open in (None, case.is_open)]

    def cases(self, ids: Sequence[str], portraits: bool) -> list[Case]:
        kinds = ("case", "face") if portraits else ("case",)
        texts = self.get(f"{kind}-{case}" for case in ids if CASE_ID.fullmatch(case) for kind in kinds)
        found = (
            msgspec.json.decode(texts[f"case-{case}"], type=Case) for case in ids if f"case-{case}" in texts
        )
        return [
            msgspec.structs.replace(case, portrait=base64.b64decode(texts.get(f"face-{case.id}", "")))
            for case in found
        ]

    def head(self) -> Head:
        tips = self.under("tip")
        return Head(max(map(int, tips.values()), default=0), tuple(map(_last_part, tips)))

    def lines(self, first: int, last: int) -> list[bytes]:
        """Of the entries with those numbers and all between, unchecked."""
        return [
            line.encode() for line in self.between(f"entry-{first:016}", f"entry-{last + 1:016}").values()
        ]

    def page(self, after: int, size: int) -> tuple[list[Entry], str]:
        head = self.head()
        last = min(after + size, head.number)
        entries = list(map(journal.entry_in, self.lines(after, last))) if after < last else []
        return journal.checked_page(entries, after, last, head)

    def naming(self, pseudonym: str) -> list[Entry]:
        keys = [key.replace(f"mention-{pseudonym}", "entry") for key in self.under(f"mention-{pseudonym}")]
        if len(lines := self.get(keys)) < len(keys):
            raise damaged("journal")
        return [journal.entry_in(lines[key].encode()) for key in keys]


def _lists_of(case: Case, pseudonyms: Pseudonyms) -> list[str]:
    """The queue, and each of its people's own lists."""
    return ["queue", *(f"party-{pseudonyms.person(person)}" for person in case.people)]


def _last_part(key: str) -> str:
    return key.rpartition("-")[2]
