"""A folder's photos: their faces, their templates, and whose they are."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from passframe.services.matcher.stores.folder.faces import Face, face_record, read_face
from passframe.services.matcher.stores.folder.files import FACES, Files, UnreadableError
from passframe.services.matcher.stores.folder.record_file import Listing, RecordFile
from passframe.services.matcher.stores.folder.state import State
from passframe.services.matcher.stores.folder.table import Rows
from passframe.services.matcher.stores.folder.tag_index import TagIndex, tags_of
from passframe.services.matcher.stores.folder.templates import Templates
from passframe.services.matcher.stores.pseudonyms import Pseudonyms
from passframe.services.matcher.stores.store import Record

# A person's number is the row of the first photo that they were enrolled with.
_FIELDS = [("tag", "<u8"), ("person", "<u4"), ("id_bytes", "<u2"), ("partition", "<u2")]
_PAGING_ROWS = 4096  # looked through at a time


@dataclass(frozen=True)
class PhotoView:
    """The photos as one commit left them."""

    state: State
    listing: Listing
    templates: Templates
    _files: Files
    _index: TagIndex

    def faces(self, rows: Rows, portraits: bool = False) -> list[Face]:
        entries, faces = self.listing.entries[rows], []
        columns = (entries[name].tolist() for name in ("offset", "id_bytes", "size"))
        with self._files.open(FACES) as file:
            for offset, id_bytes, size in zip(*columns, strict=True):
                face = read_face(file, offset, id_bytes, size, portraits)
                if face is None or face.portrait is None:
                    raise UnreadableError(FACES)
                faces.append(face)
        return faces

    def records(self, rows: Rows, portraits: bool) -> list[Record]:
        partitions = self.listing.entries["partition"][rows].tolist()
        parts = zip(self.faces(rows, portraits), partitions, self.templates.read(rows), strict=True)
        return [
            Record(face.id, face.digest, face.enrolled_at, partition, template, face.portrait or b"")
            for face, partition, template in parts
        ]

    def faces_tagged(self, pseudonyms: Sequence[str]) -> dict[int, Face]:
        """By row, ascending. Someone else's may be among them, since a tag is only part of a pseudonym."""
        rows = self._index.rows(tags_of(pseudonyms), self.listing.entries["tag"])
        rows = rows[self.listing.is_live(rows)]
        return dict(zip(rows.tolist(), self.faces(rows), strict=True)) if len(rows) else {}

    def faces_of(self, people: Sequence[str]) -> dict[int, Face]:
        """By row, ascending."""
        wanted = set(people)
        tagged = self.faces_tagged(list(map(Pseudonyms(self.state.key).person, wanted))) if wanted else {}
        return {row: face for row, face in tagged.items() if face.id in wanted}

    def sample(self, count: int) -> Rows:
        rows = self.listing.live_rows()
        return np.sort(np.random.default_rng(0).choice(rows, min(count, len(rows)), replace=False))

    def number_of(self, row: int) -> int:
        return int(self.listing.entries["person"][row])

    def page(self, start: int, size: int) -> tuple[list[str], str]:
        """The people whose numbers are `start` or more."""
        rows = np.fromiter(islice(self._row_of_each_person(start), size + 1), np.intp)
        token = str(self.number_of(rows[size])) if len(rows) > size else ""
        return [face.id for face in self.faces(rows[:size])], token

    def _row_of_each_person(self, start: int) -> Iterator[int]:
        """A live one, in the order of their numbers."""
        entries = self.listing.entries
        for at in range(start, len(entries), _PAGING_ROWS):
            numbers = entries["person"][at : at + _PAGING_ROWS]
            firsts = numbers[numbers == np.arange(at, at + len(numbers))]
            live = self.listing.is_live(firsts)
            others = self._index.rows(entries["tag"][firsts[~live]], entries["tag"])
            others = others[self.listing.is_live(others)]
            stand_ins = dict(zip(entries["person"][others].tolist(), others.tolist(), strict=True))
            for first, is_live in zip(firsts.tolist(), live.tolist(), strict=True):
                if is_live or first in stand_ins:
                    yield first if is_live else stand_ins[first]


class Photos:
    def __init__(self, files: Files) -> None:
        self.file = RecordFile(files, FACES, "photo", _FIELDS)
        self._files, self._index = files, TagIndex()

    def at(self, state: State) -> PhotoView:
        templates = Templates(self._files, state.encoder)
        return PhotoView(state, self.file.listing(state.photos), templates, self._files, self._index)

    def sizes(self, state: State) -> dict[str, int]:
        sizes = self.file.sizes(state.photos)
        for templates, rows in self._template_files(state):
            sizes |= templates.sizes(rows)
        return sizes

    def append(self, state: State, records: Sequence[Record], known: Mapping[str, int]) -> None:
        """`known` has the numbers of the people who are enrolled already."""
        places, numbers = np.arange(len(records)), dict(known)
        rows = state.photos.rows + places
        entries = np.zeros(len(records), self.file.rows.dtype)
        entries["tag"] = tags_of(map(Pseudonyms(state.key).person, (record.id for record in records)))
        entries["person"] = [
            numbers.setdefault(r.id, row) for r, row in zip(records, rows.tolist(), strict=True)
        ]
        entries["id_bytes"] = [len(record.id.encode()) for record in records]
        entries["partition"] = [record.partition for record in records]
        self.file.append(state.photos, list(map(face_record, records)), entries, places)
        Templates(self._files, state.encoder).write(rows, np.array([record.template for record in records]))

    def erase(self, state: State) -> None:
        rows = self.file.erase(state.photos)
        for templates, written in self._template_files(state):
            templates.erase(rows[rows < written])

    def _template_files(self, state: State) -> list[tuple[Templates, int]]:
        """Each with the number of its rows."""
        encoders = [(state.encoder, state.photos.rows), (state.next_encoder, state.next_rows)]
        return [(Templates(self._files, encoder), rows) for encoder, rows in encoders if encoder]
