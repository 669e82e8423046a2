"""Reads a list of ids and files."""

import re
from pathlib import Path
from typing import NamedTuple

from passframe.cli.csv_table import CsvTable, Line, path_beside
from passframe.common.errors import BadInputError

_TABLE = CsvTable("manifest", "BAD_MANIFEST", ("id", "file"))
_ROUNDED = re.compile(r"\d([.,]\d+)?E\+\d+")  # what a spreadsheet makes of a long number


class Row(NamedTuple):
    id: str
    file: str  # as written
    path: str
    problem: BadInputError | None = None


def read_manifest(manifest: Path, encoding: str) -> list[Row]:
    """The rows below the header. A file's path starts from the manifest's folder."""
    return [_row(manifest, line) for line in _TABLE.read(manifest, encoding)]


def _row(manifest: Path, line: Line) -> Row:
    person, file = line.cells["id"], line.cells["file"]
    problem = line.problem or _problem(line.number, person, file)
    return Row(person, file, path_beside(manifest, file), problem)


def _problem(line: int, person: str, file: str) -> BadInputError | None:
    if not (person and file) or "\0" in file:
        return _TABLE.unclear(f"Line {line} lacks its id or its file.", "Fill it in, or remove the row.")
    if _ROUNDED.fullmatch(person):
        cause = f"On line {line}, a spreadsheet has rounded the id to {person}."
        return _TABLE.unclear(cause, "Format that column as text, and fill it in again.")
    return None
