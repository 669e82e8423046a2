"""Reads a table with named columns, as a spreadsheet saves it."""

import csv
import io
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from passframe.common.errors import BadInputError

_DELIMITERS = ",;\t|"


class Line(NamedTuple):
    number: int
    cells: dict[str, str]  # by the column's name in lower case; empty where the line ends early
    problem: BadInputError | None


@dataclass(frozen=True)
class CsvTable:
    """One kind of table. Its errors carry `reason`, and call it `noun`."""

    noun: str
    reason: str
    columns: Sequence[str]  # those that it must have, in lower case

    def read(self, path: Path, encoding: str) -> list[Line]:
        """The lines below the header that hold anything."""
        text = self._text(path, encoding)
        delimiter, skipped, header = self._header(text)
        below = io.StringIO(text).readlines()[skipped:]
        reader = csv.reader(below, delimiter=delimiter, strict=True, skipinitialspace=True)
        lines = []
        try:
            for row in reader:
                cells = [cell.strip() for cell in row]
                if any(cells) and _names(cells) != header:
                    lines.append(self._line(skipped + reader.line_num, header, cells))
        except csv.Error as error:
            cause = f"Line {skipped + reader.line_num} is not CSV: {error}."
            raise self.unclear(cause, "Check its quotation marks.") from error
        if not lines:
            raise self.unclear("It has no rows below its header.", "Add a row for each photo.")
        return lines

    def unclear(self, cause: str, remedy: str) -> BadInputError:
        return BadInputError(self.reason, f"The {self.noun} is unclear. {cause}", remedy)

    def _text(self, path: Path, encoding: str) -> str:
        try:
            return path.read_text(encoding)
        except (UnicodeError, LookupError) as error:
            cause = f"It cannot be read as {encoding.removesuffix('-sig')} text."
            remedy = 'Save it as "CSV UTF-8", or name its encoding: --encoding cp1252 or --encoding utf-16.'
            raise self.unclear(cause, remedy) from error

    def _header(self, text: str) -> tuple[str, int, list[str]]:
        """The delimiter, the header's line number and its names. Titles may stand above it."""
        for number, line in enumerate(io.StringIO(text), 1):
            start = line[: csv.field_size_limit()]
            for delimiter in _DELIMITERS:
                names = _names(next(csv.reader([start], delimiter=delimiter, skipinitialspace=True)))
                if not all(column in names for column in self.columns):
                    continue
                if any(names.count(column) > 1 for column in self.columns):
                    cause = f"Line {number} names the column {' or '.join(self.columns)} twice."
                    raise self.unclear(cause, "Rename one of them.")
                return delimiter, number, names
        cause = f"No line names the columns {' and '.join(self.columns)}."
        raise self.unclear(cause, f"Start it with the line `{','.join(self.columns)}`.")

    def _line(self, number: int, header: list[str], cells: list[str]) -> Line:
        named = dict.fromkeys(header, "") | dict(zip(header, cells, strict=False))
        problem = None
        if any(cells[len(header) :]):
            cause = f"Line {number} has more cells than the header."
            problem = self.unclear(cause, "Quote any value that holds the delimiter.")
        return Line(number, named, problem)


def path_beside(table: Path, file: str) -> str:
    """A file's path starts from the table's folder, and may have been written on Windows."""
    return str(table.parent / file.replace("\\", "/"))


def _names(cells: list[str]) -> list[str]:
    return [cell.strip().lower() for cell in cells]
