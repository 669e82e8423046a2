"""`passframe gallery history`."""

from contextlib import ExitStack
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import click

from passframe.cli import gallery_options, options
from passframe.cli.gallery_options import Place
from passframe.cli.output import note, print_json, printable, say

if TYPE_CHECKING:
    from passframe.services.matcher.results import JournalEntry

_COLUMNS = ("number", "time", "actor", "action", "ids", "people", "photos", "cases", "detail")
_PSEUDONYM_SHOWN = 8  # digits: enough to follow one person down a page


@click.command()
@click.argument("person", metavar="[ID]", required=False)
@click.option("--csv", "csv_file", type=options.OUTPUT_FILE, help="Write it for a spreadsheet.")
@click.option("--export", type=options.OUTPUT_FILE, help="Write it as it is kept, with its chain of hashes.")
@options.as_json
@gallery_options.place
def history(
    person: str | None, csv_file: Path | None, export: Path | None, as_json: bool, place: Place
) -> None:
    """Show who did what to an id, even a deleted one. With no id, show the whole journal."""
    from passframe.cli.spreadsheet import Spreadsheet
    from passframe.common.output_files import open_whole

    count = 0
    with ExitStack() as files:
        lines = export and files.enter_context(open_whole(export, "w", encoding="utf-8", newline=""))
        table = csv_file and files.enter_context(open_whole(csv_file, "w", encoding="utf-8", newline=""))
        sheet = table and Spreadsheet(table, _COLUMNS)
        for entry in place().history(person):
            count += 1
            if lines:
                lines.write(entry.line + "\n")
            if sheet:
                sheet.add(_cells(entry))
            if as_json:
                print_json({column: asdict(entry)[column] for column in _COLUMNS})
            elif not (lines or sheet):
                say(printable(_sentence(entry)))
    if not as_json:
        note(f"Journal entries: {count:,}.")


def _cells(entry: "JournalEntry") -> dict[str, object]:
    lists = {name: " ".join(getattr(entry, name)) for name in ("people", "photos", "cases")}
    return vars(entry) | lists | {"ids": "\n".join(_names(entry)), "detail": _detail(entry)}


def _sentence(entry: "JournalEntry") -> str:
    cases = " ".join(f"case {case}" for case in entry.cases)
    parts = entry.time, entry.actor, entry.action, ", ".join(_names(entry)), cases, _detail(entry)
    return f"{entry.number:>6}  " + "  ".join(filter(None, parts))


def _names(entry: "JournalEntry") -> list[str]:
    named = zip(entry.ids, entry.people, strict=True)
    return [person or f"(not enrolled: {pseudonym[:_PSEUDONYM_SHOWN]})" for person, pseudonym in named]


def _detail(entry: "JournalEntry") -> str:
    return " ".join(f"{name}={value}" for name, value in sorted(entry.detail.items()))
