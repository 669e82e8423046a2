"""An evaluation as one HTML file, with no script and nothing to fetch."""

from collections.abc import Sequence
from html import escape
from pathlib import Path
from string import Template

from passframe.common.profile import Profile
from passframe.evaluation.det_plot import det_svg
from passframe.evaluation.results import limits_toml
from passframe.evaluation.summary import Summary
from passframe.evaluation.tables import Table, checks_table, errors_table, tuning_table, verdict_table

_TEMPLATE = Path(__file__).parent / "data" / "report.html"


def evaluation_html(summary: Summary, profile: Profile, about: str, unread: Sequence[tuple[str, str]]) -> str:
    """`unread` holds each file that could not be judged, with the cause."""
    return Template(_TEMPLATE.read_text(encoding="utf-8")).substitute(
        about=escape(about),
        unread=_unread(unread),
        verdict=_table(verdict_table(summary)),
        checks=_table(checks_table(summary)),
        groups=_groups(summary),
        curves=_curves(summary),
        rate=f"{100 * summary.false_hold_rate:g} %",
        tuning=_tuning(summary, profile),
    )


def _unread(unread: Sequence[tuple[str, str]]) -> str:
    if not unread:
        return ""
    return "<h2>Left out of every figure</h2>" + _table(Table(("File", "Cause"), list(unread)))


def _groups(summary: Summary) -> str:
    if not summary.groups:
        return ""
    folded = (
        f"<details><summary>{escape(check.check)}</summary>"
        f"{_table(errors_table('Group', check.groups))}</details>"
        for check in summary.checks
    )
    return "<h2>Each check, by group</h2>" + "".join(folded)


def _curves(summary: Summary) -> str:
    return "".join(
        f"<figure><figcaption><b>{escape(check.check)}</b><br>"
        f"Equal error rate {100 * rate:.1f} %</figcaption>{det_svg(check)}</figure>"
        for check in summary.checks
        if (rate := check.equal_error_rate) is not None
    )


def _tuning(summary: Summary, profile: Profile) -> str:
    table = tuning_table(summary)
    if not table.rows:
        return "<p>The present limits meet it.</p>"
    return f"{_table(table)}<pre>{escape(limits_toml(summary, profile))}</pre>"


def _table(table: Table) -> str:
    headings = "".join(f'<th scope="col">{escape(heading)}</th>' for heading in table.headings)
    rows = "".join(map(_row, table.rows))
    return f'<div class="table"><table><thead><tr>{headings}</tr></thead><tbody>{rows}</tbody></table></div>'


def _row(row: tuple[str, ...]) -> str:
    name, *cells = map(escape, row)
    return f'<tr><th scope="row">{name}</th>{"".join(f"<td>{cell}</td>" for cell in cells)}</tr>'
