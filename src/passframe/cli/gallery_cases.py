"""`passframe gallery duplicates`, `cases`, `decide` and `merge`."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from passframe.cli import gallery_options, options
from passframe.cli.gallery_options import Place
from passframe.cli.output import badge, note, print_json, printable, progress_bar, say

if TYPE_CHECKING:
    from passframe.services.matcher.results import Case

_STATES = {"open": "open", "same": "same_person", "different": "different_people"}


@click.command()
@click.option("--matches-only", is_flag=True, help="Leave out the pairs that need review.")
@gallery_options.rates
@options.jobs
@options.as_json
@gallery_options.place
def duplicates(
    matches_only: bool, rates: dict[str, Any], jobs: int | None, as_json: bool, place: Place
) -> None:
    """List the pairs of ids that may be one person, nearest first, and open a case for each."""
    from passframe.cli.candidates import measures, print_notice

    gallery = place()
    stats = gallery.stats()
    with progress_bar(stats.people, "Comparing") as advance:
        pairs = gallery.duplicates(matches_only=matches_only, jobs=jobs or 0, progress=advance, **rates)
    for pair in pairs:
        if as_json:
            print_json({"ids": pair.ids} | asdict(pair))
        else:
            ids = printable("  ".join(pair.ids))
            say(f"{badge(pair.decision, 6)} {ids}  {measures(pair)}  {pair.case_id}")
    print_notice(stats.notice)
    if not as_json:
        note(f"Possible duplicates: {len(pairs):,}.")


@click.command()
@click.option("--state", type=click.Choice(list(_STATES)), help="Only these.  [default: all]")
@click.option("--csv", "csv_file", type=options.OUTPUT_FILE, help="Write them for a spreadsheet.")
@click.option(
    "--html", "html_file", type=options.OUTPUT_FILE, help="Write them as one page, with their faces."
)
@options.as_json
@gallery_options.place
def cases(
    state: str | None, csv_file: Path | None, html_file: Path | None, as_json: bool, place: Place
) -> None:
    """List the cases: held applications first, then the most alike pairs."""
    from passframe.cli import case_exports

    gallery = place()
    found = list(gallery.cases(state and _STATES[state]))
    if csv_file:
        case_exports.write_csv(csv_file, found)
    if html_file:
        case_exports.write_html(html_file, gallery, found)
    if as_json or not (csv_file or html_file):
        for case in found:
            _report(case, as_json)
    if not as_json:
        note(f"Cases: {len(found):,}, of which open: {sum(case.state == 'open' for case in found):,}.")


@click.command()
@click.argument("case_id", metavar="CASE")
@click.argument("state", type=click.Choice(["same", "different"]))
@click.option("--note", "reason", default="", help="Why. It is kept with the case.")
@click.option(
    "--merge-into", default="", metavar="ID", help="For the same person: keep both faces under this id."
)
@click.option("--overrule", is_flag=True, help="Change an earlier decision.")
@options.as_json
@gallery_options.place
def decide(
    case_id: str, state: str, reason: str, merge_into: str, overrule: bool, as_json: bool, place: Place
) -> None:
    """Record that a case's faces are the same person's, or different people's.

    A held photo is stored as was asked if that clears it, and is otherwise erased.
    """
    _report(
        place().decide(case_id, _STATES[state], note=reason, merge_into=merge_into, overrule=overrule),
        as_json,
    )


@click.command()
@click.argument("person", metavar="ID")
@click.option("--into", required=True, metavar="ID", help="The id that stays.")
@click.option("--overrule", is_flag=True, help="Merge even if the faces are unlike, or were told apart.")
@options.as_json
@gallery_options.place
def merge(person: str, into: str, overrule: bool, as_json: bool, place: Place) -> None:
    """Move an id's photos and cases to another id, and remove the first."""
    merged = place().merge(person, into, overrule=overrule)
    if as_json:
        print_json({"id": person, "merged_into": merged.id, "photos": len(merged.photos)})
    else:
        say(printable(f"{person} is merged into {merged.id}, who now has {len(merged.photos):,} photos."))


def _report(case: "Case", as_json: bool) -> None:
    from passframe.cli.candidates import measures
    from passframe.cli.case_exports import fields_of, outcome_of

    if as_json:
        print_json(fields_of(case))
        return
    ids = printable(f"{case.first_id}  {case.second_id}")
    say(f"{case.case_id}  {case.kind:<11}  {ids}  {measures(case)}  {printable(outcome_of(case))}")


COMMANDS = [duplicates, cases, decide, merge]
