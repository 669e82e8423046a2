"""Cases as JSON fields, as CSV, and as one HTML page that needs nothing else."""

import base64
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from html import escape
from pathlib import Path

from passframe.cli.output import progress
from passframe.cli.spreadsheet import Spreadsheet
from passframe.common.errors import NotFoundError
from passframe.common.output_files import open_whole
from passframe.gallery import Gallery
from passframe.services.matcher.results import Case, CaseKind, CaseState, Status

_COLUMNS = (
    *("case_id", "kind", "state", "first_id", "second_id"),
    *("decision", "distance", "false_match_rate", "extrapolated"),
    *("opened_at", "opened_by", "decided_at", "decided_by", "note", "merged_into", "photo_status"),
    "replaces",
)
_HEAD = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy"
  content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<title>Cases</title>
<style>
body { font: 16px/1.5 system-ui, sans-serif; max-width: 60rem; margin: 2rem auto; padding: 0 1rem; }
section { display: flex; flex-wrap: wrap; gap: 1rem; padding: 1rem 0; border-top: 1px solid #bbb; }
section { break-inside: avoid; overflow-wrap: anywhere; }
figure { margin: 0; width: 240px; }
figure p { box-sizing: border-box; height: 320px; margin: 0; padding: 1rem; background: #eee; }
div { flex: 1 16rem; }
h2 { font-size: 1.1rem; margin: 0; }
</style>
<h1>Cases</h1>
"""


def fields_of(case: Case) -> dict[str, object]:
    values = {column: getattr(case, column) for column in _COLUMNS}
    return {name: each.isoformat() if isinstance(each, datetime) else each for name, each in values.items()}


def outcome_of(case: Case) -> str:
    """In a few words."""
    if case.state is CaseState.OPEN:
        return f"Open. Storing the photo erases those of {case.first_id}." if case.replaces else "Open."
    words = [f"{case.state.replace('_', ' ').capitalize()}."]
    if case.merged_into:
        words.append(f"Merged into {case.merged_into}.")
    if case.photo_status is Status.HELD:
        words.append("The photo went on to another case.")
    elif case.kind is CaseKind.APPLICATION:
        words.append("The photo was stored." if case.photo_status else "The photo was not stored.")
    return " ".join(words)


def write_csv(path: Path, cases: Sequence[Case]) -> None:
    with open_whole(path, "w", encoding="utf-8", newline="") as file:
        sheet = Spreadsheet(file, _COLUMNS)
        for case in cases:
            sheet.add(fields_of(case))


def write_html(path: Path, gallery: Gallery, cases: Sequence[Case]) -> None:
    with open_whole(path, "w", encoding="utf-8") as file:
        file.write(_HEAD)
        for case in progress(cases, len(cases), "Exporting"):
            with suppress(NotFoundError):  # erased since it was listed
                file.write(_section(gallery.case(case.case_id)))


def _section(case: Case) -> str:
    applied = " (held photo)" if case.kind is CaseKind.APPLICATION else ""
    lines = [
        outcome_of(case),
        f"The matcher said {case.decision.replace('_', ' ')}, at a distance of {case.distance:.3g}.",
        f"Opened by {case.opened_by} on {case.opened_at:%Y-%m-%d at %H:%M} UTC.",
        f"Decided by {case.decided_by} on {case.decided_at:%Y-%m-%d at %H:%M} UTC."
        if case.decided_at
        else "",
        case.note,
    ]
    faces = _figure(case.first_jpeg, case.first_id + applied) + _figure(case.second_jpeg, case.second_id)
    text = "".join(f'<p dir="auto">{escape(line)}</p>' for line in lines if line)
    return f"<section>{faces}<div><h2>Case {escape(case.case_id)}</h2>{text}</div></section>\n"


def _figure(jpeg: bytes, caption: str) -> str:
    face = "<p>This id no longer holds the face.</p>"
    if jpeg:
        encoded = base64.b64encode(jpeg).decode()
        face = f'<img width="240" height="320" alt="" src="data:image/jpeg;base64,{encoded}">'
    return f'<figure>{face}<figcaption dir="auto">{escape(caption)}</figcaption></figure>'
