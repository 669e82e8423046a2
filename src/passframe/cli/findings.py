"""A report as people read it in a terminal."""

from typing import Any

import click

from passframe.cli.output import badge, printable, say
from passframe.common.limit import Limit
from passframe.report_json import ReportJson

_FRAMING = {"image_format", "head_vertical_position", "head_horizontal_position", "head_width", "head_height"}


def print_report(file: str, report: ReportJson, show_all: bool = False) -> None:
    profile = printable(report["profile"])
    say(f"{badge(report['verdict'])} {printable(file)} ({profile}{', cropped' if report['crop'] else ''})")
    findings = {finding["check"]: finding for finding in report["findings"]}
    problems = report["problems"] if report["face"] else ["single_face"]
    unmeasured = (
        [] if show_all else [name for name in problems if findings[name]["outcome"] == "not_assessed"]
    )
    for name in problems + ([name for name in findings if name not in problems] if show_all else []):
        if name not in unmeasured or len(unmeasured) == 1:
            _print_finding(findings[name], show_all)
    if len(unmeasured) > 1:
        say(f"  {badge('not_assessed')} {', '.join(unmeasured)}: look at these yourself.")
    if not report["crop"] and _FRAMING.intersection(problems) and report["face"]:
        say(click.style("  A crop may fix the framing: see `check --crop` and `crop`.", dim=True))


def _print_finding(finding: dict[str, Any], with_members: bool) -> None:
    measure = ""
    if (value := finding["value"]) is not None:
        limit = ""
        if finding["limit"]:
            bounds = Limit(**finding["limit"])
            doubtful = finding["outcome"] == "review" and bounds.margin(value) >= 0
            limit = f", within its error of the limit ({bounds})" if doubtful else f", should be {bounds}"
        unit = "" if finding["unit"] == "ratio" else f" {finding['unit']}"
        number = f"{value:.0f}" if abs(value) >= 100 else f"{value:.3g}"
        measure = click.style(f"  {number}{unit}{limit}", dim=True)
    say(f"  {badge(finding['outcome'], 6)} {finding['check']}{measure}")
    if finding["advice"]:
        say(f"         {finding['advice']}")
    for member in finding["members"] if with_members else ():
        say(
            click.style(
                f"         {member['name']}: {member['score']:.0f}, weight {member['weight']:.2f}", dim=True
            )
        )
