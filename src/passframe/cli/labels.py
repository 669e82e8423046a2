"""Reads an office's labelled photos, for `passframe evaluate`."""

import difflib
import os
import re
from pathlib import Path
from typing import NamedTuple

from passframe.cli.csv_table import CsvTable, Line, path_beside
from passframe.common.profile import CHECK_NAMES

_TABLE = CsvTable("list of labels", "BAD_LABELS", ("file", "faults"))


class Label(NamedTuple):
    file: str  # as written
    path: str
    faults: frozenset[str]
    group: str


def read_labels(table: Path, encoding: str) -> list[Label]:
    """One for each file. A line that is unclear stops the run, since it would skew every rate."""
    labels: dict[str, Label] = {}
    spellings: dict[str, str] = {}  # "East Asian" and "east asian" are one group
    for line in _TABLE.read(table, encoding):
        label = _label(table, line)
        label = label._replace(group=spellings.setdefault(label.group.casefold(), label.group))
        first = labels.setdefault(os.path.normpath(label.path), label)
        if (first.faults, first.group) != (label.faults, label.group):
            cause = f"Line {line.number} labels a file again, and differently."
            raise _TABLE.unclear(cause, "Give each file one row, with all its faults.")
    return list(labels.values())


def _label(table: Path, line: Line) -> Label:
    if line.problem:
        raise line.problem
    file = line.cells["file"]
    if not file or "\0" in file:
        raise _TABLE.unclear(f"Line {line.number} lacks its file.", "Fill it in, or remove the row.")
    faults = frozenset(re.findall(r"[^\s,;]+", line.cells["faults"].lower()))
    if unknown := sorted(faults.difference(CHECK_NAMES)):
        cause = f"Line {line.number} names the fault {unknown[0][:64]!r}, which is no check."
        raise _TABLE.unclear(cause, _remedy(unknown[0]))
    group = " ".join(line.cells.get("group", "").split())
    return Label(file, path_beside(table, file), faults, group)


def _remedy(unknown: str) -> str:
    if nearest := difflib.get_close_matches(unknown, CHECK_NAMES, n=1):
        return f"Did you mean {nearest[0]}?"
    return f"Leave the cell empty for a good photo, or choose from: {', '.join(CHECK_NAMES)}."
