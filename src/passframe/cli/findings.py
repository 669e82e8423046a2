"""A report as people read it in a terminal."""

import click

from passframe.cli.output import badge, printable, say
from passframe.common.limit import Limit
from passframe.report_json import Json, advice_in, problems_in

_INDENT = " " * 9
_NEXT_STEPS = {
    "as_is": "The photo is fine as it is, without a crop.",
    "once_cropped": "The photo is fine once cropped: run `passframe crop`.",
    "review": "A person must decide. Look at the photo as it is, and with `check --crop`.",
    "resend": "The same shot may do, in another file.",
    "retake": "The photo needs a retake: a crop would not mend it.",
}
_PLAIN_PASSES = {("pass", "as_is", False), ("pass", "once_cropped", True)}  # there is no more to say
_SHORT_HASH = 16  # hexadecimal digits: too many to match by trial, and few enough for a line


def print_report(file: str, report: Json, show_all: bool = False) -> None:
    basis = {
        printable(report["profile"]): True,
        "scanned print": report["image"]["scanned_print"],
        "cropped": report["crop"],
        "rules for a child": report["child_rules"],
        "eyes marked": report["marked_eyes"],
    }
    say(f"{badge(report['verdict'])} {printable(file)} ({', '.join(filter(basis.get, basis))})")
    problems = problems_in(report)
    unmeasured = [finding["check"] for finding in problems if finding["outcome"] == "not_assessed"]
    summed_up = unmeasured if len(unmeasured) > 1 and not show_all else []
    rest = [finding for finding in report["findings"] if show_all and finding not in problems]
    for finding in problems + rest:
        if finding["check"] not in summed_up:
            _print_finding(finding, show_all)
    if summed_up:
        say(f"  {badge('not_assessed')} {', '.join(summed_up)}: look at these yourself.")
    if (report["verdict"], report["readiness"], bool(report["crop"])) not in _PLAIN_PASSES:
        say(f"  {_NEXT_STEPS[report['readiness']]}")
    digits = None if show_all else _SHORT_HASH
    photo, rules = report["photo_sha256"][:digits], report["rules_sha256"][:digits]
    _aside(f"  passframe {report['release']}, photo {photo}, rules {rules}")


def _print_finding(finding: Json, in_full: bool) -> None:
    fault = f": {finding['fault']}" if finding["fault"] else ""
    say(f"  {badge(finding['outcome'], 6)} {finding['check']}{fault}")
    for advice in advice_in(finding).values():
        say(_INDENT + advice)
    for measure in finding["measures"]:
        if measure["value"] is not None and (in_full or measure["outcome"] != "pass"):
            _aside(_INDENT + _worded(measure))
    for member in finding["members"] if in_full else ():
        _aside(f"{_INDENT}  {member['name']}: {member['score']:.0f}, weight {member['weight']:.2f}")


def _worded(measure: Json) -> str:
    words = f"{measure['name']} {_number(measure['value'])}"
    if "uncertainty" in measure:
        words += f" ± {measure['uncertainty']:.2g}"
    if measure["unit"] not in ("ratio", "index", "flag", "faces"):
        words += f" {measure['unit']}"
    if "estimate" in measure:
        words += f", judged as {_number(measure['estimate'])}"
    if measure["limit"] is None:
        return words
    limit = Limit(**measure["limit"])
    held: float = measure["estimate" if "estimate" in measure else "value"]
    near = measure["outcome"] == "review" and limit.margin(held) >= 0
    return f"{words}, too near the limit ({limit})" if near else f"{words}, should be {limit}"


def _number(value: float) -> str:
    return f"{value:.0f}" if abs(value) >= 100 else f"{value:.3g}"


def _aside(text: str) -> None:
    say(click.style(text, dim=True))
