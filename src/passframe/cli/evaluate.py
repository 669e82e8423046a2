"""`passframe evaluate`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from passframe.cli import options

if TYPE_CHECKING:
    from passframe.cli.labels import Label
    from passframe.common.profile import Profile
    from passframe.common.remote import Remote
    from passframe.evaluation.summary import Summary
    from passframe.evaluation.tables import Table
    from passframe.evaluation.trial import Trial


@click.command()
@click.argument("labels", metavar="LABELS.csv", type=options.EXISTING_FILE)
@options.profile
@click.option("--crop", is_flag=True, help="Judge the crop that the profile would make, not the whole photo.")
@click.option(
    "--false-hold-rate",
    type=click.FloatRange(0, 1, max_open=True),
    default=0.01,
    help="Find the limits at which each check holds at most this share of the good photos.",
)
@click.option("--encoding", default="utf-8-sig", show_default="UTF-8", help="The list's text encoding.")
@click.option("--json", "as_json", is_flag=True, help="Print the whole evaluation as one JSON object.")
@click.option("--html", type=options.OUTPUT_FILE, help="Also write a report, with groups and DET curves.")
@options.jobs
@options.model_dir
@options.service("analyzer")
def evaluate(
    labels: Path,
    profile: str,
    crop: bool,
    false_hold_rate: float,
    encoding: str,
    as_json: bool,
    html: Path | None,
    jobs: int | None,
    model_dir: Path | None,
    analyzer: "Remote | None",
) -> None:
    """Measure how often the checks are wrong on your own labelled photos.

    LABELS.csv has the columns file and faults, and may have group. The faults are names of checks,
    separated by spaces, and empty for a good photo.
    """
    from functools import partial

    from passframe.cli.batch import run_batch
    from passframe.cli.labels import read_labels
    from passframe.cli.output import error_json, print_error, print_json
    from passframe.cli.paths import refuse_overwriting_inputs
    from passframe.common.errors import PassframeError
    from passframe.common.output_files import write_whole
    from passframe.common.profiles import load_profile
    from passframe.common.release import release
    from passframe.evaluation.html_report import evaluation_html
    from passframe.evaluation.results import summary_json
    from passframe.evaluation.summary import summarise

    rules = load_profile(profile)
    listed = read_labels(labels, encoding)
    if html:
        refuse_overwriting_inputs([str(labels), *(label.path for label in listed)], html)
    trials: list[Trial] = []
    unread: dict[str, PassframeError] = {}
    work = partial(_trial, rules, crop, model_dir, analyzer)
    for label, result in run_batch(work, listed, jobs, "Checking"):
        if isinstance(result, PassframeError):
            unread[label.file] = result
            print_error(label.file, result, as_json=False)
        else:
            trials.append(result)
    summary = summarise(trials, false_hold_rate)
    judged = "as cropped" if crop else "as submitted"
    about = f"Photos judged {judged}, under the profile {rules.name}: {len(trials)} of {len(listed)}."
    if html:
        provenance = f"{about} passframe {release()}; rules {rules.rules_sha256}."
        causes = [(file, str(error)) for file, error in unread.items()]
        page = evaluation_html(summary, rules, provenance, causes)
        write_whole(html, page.encode(errors="backslashreplace"))
    if as_json:
        head = {"profile": rules.name, "crop": crop, "release": release(), "rules_sha256": rules.rules_sha256}
        errors = [{"file": file, "error": error_json(error)} for file, error in unread.items()]
        print_json({**head, "photos": len(trials), **summary_json(summary, rules), "errors": errors})
    else:
        _print_summary(summary, rules, about)
    raise SystemExit(2 if unread else 0)


def _trial(
    profile: "Profile", crop: bool, model_dir: Path | None, analyzer: "Remote | None", label: "Label"
) -> "Trial":
    from passframe import api
    from passframe.evaluation.trial import Trial

    report = api.check(label.path, profile, crop=crop, model_dir=model_dir, analyzer=analyzer)
    return Trial.of(report, label.faults, [label.group] if label.group else [])


def _print_summary(summary: "Summary", profile: "Profile", about: str) -> None:
    from passframe.cli.output import printable, say
    from passframe.evaluation.results import limits_toml
    from passframe.evaluation.tables import checks_table, tuning_table, verdict_table

    say(printable(about))
    say("Each rate is followed by its counts and its 95 % confidence interval.")
    _print_table(verdict_table(summary))
    _print_table(checks_table(summary))
    rate = f"at most {100 * summary.false_hold_rate:g} % of the good photos"
    tuning = tuning_table(summary)
    if tuning.rows:
        say(f"\nLimits for each check to hold {rate}. They were fitted here, so try them on other photos.")
        _print_table(tuning)
        say("\n" + limits_toml(summary, profile))
    elif summary.verdict.false_holds.total:
        say(f"\nEach check already holds {rate}.")


def _print_table(table: "Table") -> None:
    from passframe.cli.output import printable, say

    rows = [[printable(cell) for cell in row] for row in (table.headings, *table.rows)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    say()
    for row in rows:
        say("  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip())
