"""`passframe identify`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from passframe.cli import gallery_options, options

if TYPE_CHECKING:
    from passframe.services.matcher.results import Identification


@click.command()
@click.argument("paths", metavar="[PATH...]", nargs=-1)
@click.option("--id", "person", help="Search with this person's stored photos, and leave them out.")
@click.option("--top", type=click.IntRange(1), default=10, metavar="K", help="How many people to list.")
@click.option("--among", multiple=True, metavar="ID", help="Compare with this id alone. Repeat it for more.")
@click.option("--among-file", type=options.EXISTING_FILE, help="Likewise, with a file of ids, one a line.")
@gallery_options.rates
@options.as_json
@options.jobs
@gallery_options.place
def identify(
    paths: tuple[str, ...],
    person: str | None,
    top: int,
    among: tuple[str, ...],
    among_file: Path | None,
    rates: dict[str, float],
    as_json: bool,
    jobs: int | None,
    place: gallery_options.Place,
) -> None:
    """List the enrolled people who look most like each photo."""
    from passframe.cli.candidates import print_notice
    from passframe.cli.output import print_error, progress
    from passframe.cli.paths import photo_paths
    from passframe.common.errors import PassframeError

    if bool(paths) == (person is not None):
        raise click.UsageError("Give either photos or --id.")
    listed = (*among, *_ids_in(among_file)) if among_file else among or None
    if person is None:
        key, names = "file", photo_paths(paths)
        results = place().identify_each(names, top, among=listed, jobs=jobs or 0, **rates)
    else:
        key, names = "id", [person]
        results = iter([place().identify_id(person, top, among=listed, **rates)])
    failed, notice = False, ""
    for name, result in progress(zip(names, results, strict=True), len(names), "Searching"):
        if isinstance(result, PassframeError):
            failed = True
            print_error(name, result, as_json, "decision")
        else:
            notice = result.notice
            _report(key, name, result, as_json)
    if not as_json:
        print_notice(notice)
    raise SystemExit(2 if failed else 0)


def _ids_in(file: Path) -> list[str]:
    try:
        return [line for line in file.read_text("utf-8-sig").split("\n") if line.strip()]
    except UnicodeError:
        raise click.BadParameter("save it as UTF-8 text", param_hint="--among-file") from None


def _report(key: str, name: str, found: "Identification", as_json: bool) -> None:
    from passframe.cli.candidates import print_candidates, print_warnings, search_json
    from passframe.cli.output import badge, print_json, printable, say

    if as_json:
        print_json({key: name, **search_json(found)})
        return
    say(f"{printable(name)}: {badge(found.decision)}")
    print_candidates(found)
    print_warnings(found.warnings)
