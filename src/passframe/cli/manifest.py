"""Reads a list of ids and files."""

import re
from pathlib import Path
from typing import NamedTuple

from passframe.cli.csv_table import CsvTable, path_beside
from passframe.common.errors import BadInputError, PassframeError

_ROUNDED = re.compile(r"\d([.,]\d+)?E\+\d+")  # what a spreadsheet makes of a long number
_FORMULA_ERROR = re.compile(r"#(N/[AD]|NV|\S+[!?])|Err:\d+")  # in any language, such as #REF! and #NAME?


class Row(NamedTuple):
    id: str
    file: str  # as written
    path: str
    problem: PassframeError | None = None


def read_manifest(
    manifest: Path, encoding: str, id_column: str = "id", file_column: str = "file"
) -> list[Row]:
    """The rows below the header. A file's path starts from the manifest's folder."""
    columns = id_column.strip().lower(), file_column.strip().lower()
    table = CsvTable("manifest", "BAD_MANIFEST", columns)
    rows = []
    for line in table.read(manifest, encoding):
        person, file = (line.cells[column] for column in columns)
        problem = line.problem or _problem(table, line.number, person, file)
        rows.append(Row(person, file, path_beside(manifest, file), problem))
    return rows


def _problem(table: CsvTable, line: int, person: str, file: str) -> BadInputError | None:
    if not (person and file) or "\0" in file:
        return table.unclear(f"Line {line} lacks its id or its file.", "Fill it in, or remove the row.")
    if _ROUNDED.fullmatch(person):
        cause = f"On line {line}, a spreadsheet has rounded the id to {person}."
        return table.unclear(cause, "Format that column as text, and fill it in again.")
    if _FORMULA_ERROR.fullmatch(person):
        return table.unclear(f"On line {line}, the id is a spreadsheet's error, {person}.", "Fill it in.")
    return None
