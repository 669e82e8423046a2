"""CSV that a spreadsheet opens as it was meant, and in which no text can run as a formula."""

import csv
import unicodedata
from collections.abc import Mapping, Sequence
from typing import IO


class Spreadsheet:
    def __init__(self, file: IO[str], columns: Sequence[str], delimiter: str = ",", bom: bool = True) -> None:
        if bom:
            file.write("\ufeff")  # without this mark, Excel takes UTF-8 for the local code page
        # All text is quoted, so a name stays one cell where a spreadsheet also splits at ";".
        self._writer = csv.DictWriter(
            file, columns, extrasaction="ignore", delimiter=delimiter, quoting=csv.QUOTE_NONNUMERIC
        )
        self._writer.writeheader()

    def add(self, cells: Mapping[str, object]) -> None:
        """A cell with no column is left out: a newer service may answer with more than is known here."""
        self._writer.writerow({column: _inert(cell) for column, cell in cells.items()})


def _inert(cell: object) -> object:
    """Text that a spreadsheet would run as a formula gets an apostrophe before it."""
    if not isinstance(cell, str):
        return cell
    start = unicodedata.normalize("NFKC", cell).lstrip()[:1]  # full-width signs count too
    return f"'{cell}" if start in ("=", "+", "-", "@") or cell[:1] in ("\t", "\r", "\n") else cell
