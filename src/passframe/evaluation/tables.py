"""An evaluation as tables of text, for the terminal and for the HTML report."""

from typing import NamedTuple

from passframe.evaluation.errors import Errors
from passframe.evaluation.summary import Summary


class Table(NamedTuple):
    headings: tuple[str, ...]
    rows: list[tuple[str, ...]]


def errors_table(heading: str, errors: dict[str, Errors]) -> Table:
    rows: list[tuple[str, ...]] = [
        (name, str(own.false_holds), str(own.false_fails), str(own.misses)) for name, own in errors.items()
    ]
    return Table((heading, "False holds", "False fails", "Misses"), rows)


def verdict_table(summary: Summary) -> Table:
    everyone = errors_table("Photos", {"All": summary.verdict})
    return Table(everyone.headings, everyone.rows + errors_table("", summary.groups).rows)


def checks_table(summary: Summary) -> Table:
    return errors_table("Check", {check.check: check.errors for check in summary.checks})


def tuning_table(summary: Summary) -> Table:
    """The checks whose limits move, and those that no limit brings within the rate."""
    rows: list[tuple[str, ...]] = [
        (
            check.check,
            str(check.tuning.false_holds),
            str(check.tuning.misses),
            "yes" if check.tuning.meets_rate else "no: no limit changes these holds",
        )
        for check in summary.checks
        if check.tuning.limits or not check.tuning.meets_rate
    ]
    return Table(("Check", "False holds then", "Misses then", "Meets the rate"), rows)
