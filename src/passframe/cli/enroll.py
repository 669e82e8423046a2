"""`passframe enroll`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from passframe.cli import gallery_options, options

if TYPE_CHECKING:
    from passframe.cli.manifest import Row
    from passframe.common.errors import PassframeError
    from passframe.services.matcher.results import Enrolment

_WHY_HELD = {
    "duplicate": "The face may be another id's. Once an officer has cleared it, use --overrule.",
    "unlike": "The face is unlike the id's own. Check the id; if it is right, use --overrule.",
    "deleted": "It was removed from this gallery. To bring it back, use --include-deleted.",
    None: "An officer must look at it. Use --refer to open a case.",
}


@click.command()
@click.argument("paths", metavar="[PATH...]", nargs=-1)
@click.option("--manifest", type=options.EXISTING_FILE, help="A CSV file with the columns id and file.")
@click.option("--id-column", default="id", metavar="NAME", help="The manifest's column of ids.")
@click.option("--file-column", default="file", metavar="NAME", help="The manifest's column of files.")
@click.option("--encoding", default="utf-8-sig", show_default="UTF-8", help="The manifest's text encoding.")
@click.option("--id", "person", help="Whose photos these are.  [default: each file's stem]")
@click.option("--patient-id", is_flag=True, help="Take each id from the DICOM file's patient id.")
@click.option("--add", is_flag=True, help="If the id is enrolled, add the photo to theirs.")
@click.option("--replace", is_flag=True, help="If the id is enrolled, erase their photos first.")
@click.option("--unless-duplicate", is_flag=True, help="Hold back a face that may be another id's.")
@click.option("--refer", is_flag=True, help="Open a case for a photo that is held.")
@click.option("--overrule", is_flag=True, help="Store a photo even if it would be held.")
@click.option("--include-deleted", is_flag=True, help="Let a manifest or folder bring back what was deleted.")
@gallery_options.rates
@gallery_options.encoder("For a new gallery")
@options.as_json
@options.jobs
@gallery_options.place
def enroll(
    paths: tuple[str, ...],
    manifest: Path | None,
    id_column: str,
    file_column: str,
    encoding: str,
    person: str | None,
    patient_id: bool,
    add: bool,
    replace: bool,
    include_deleted: bool,
    rates: dict[str, Any],
    encoder: str | None,
    as_json: bool,
    jobs: int | None,
    place: gallery_options.Place,
    **holds: Any,
) -> None:
    """Add faces to a gallery, creating it if it is missing.

    Run it again to resume: what is already there is left alone. Exit status 1: a photo was held back.
    """
    from collections import Counter

    from passframe.cli.candidates import print_notice
    from passframe.cli.manifest import read_manifest
    from passframe.cli.output import note, progress
    from passframe.common.errors import PassframeError

    sources_of_ids = sum((bool(manifest), person is not None, patient_id))
    if bool(paths) == bool(manifest) or sources_of_ids > 1:
        raise click.UsageError("Give either photos (and perhaps --id or --patient-id), or --manifest.")
    if add and replace:
        raise click.UsageError("Give either --add or --replace.")
    if manifest:
        rows = read_manifest(manifest, encoding, id_column, file_column)
    else:
        rows = _rows_of(paths, person, patient_id, jobs)
    named_alone = len(rows) == 1 and rows[0].path in paths
    ids_recur = len({row.id for row in rows}) < len(rows)
    enrolled = place(encoder=encoder).enroll_each(
        [(row.path, row.id) for row in rows if not row.problem],
        if_enrolled="add" if add else "replace" if replace else "refuse",
        skip_deleted=not (include_deleted or named_alone or person is not None),
        one_person_per_id=bool(sources_of_ids) and ids_recur,  # a shared stem alone may be chance
        jobs=jobs or 0,
        **holds,
        **rates,
    )
    counts, notice = Counter[str](), ""
    for row in progress(rows, len(rows), "Enrolling"):
        result = row.problem or next(enrolled)
        if isinstance(result, PassframeError):
            _report_error(row, result, as_json)
            counts["error"] += 1
        else:
            _report(row, result, as_json)
            counts[result.status] += 1
            notice = result.notice
    if not as_json:
        print_notice(notice)
        if len(rows) > 1:
            note(", ".join(f"{count} {status}" for status, count in counts.most_common()))
    raise SystemExit(2 if counts["error"] else int(counts["held"] > 0))


def _rows_of(paths: tuple[str, ...], person: str | None, patient_id: bool, jobs: int | None) -> "list[Row]":
    from passframe.cli.batch import run_batch
    from passframe.cli.manifest import Row
    from passframe.cli.paths import photo_paths

    files = photo_paths(paths)
    if not patient_id:
        return [Row(Path(file).stem if person is None else person, file, file) for file in files]
    return [
        Row(found, file, file) if isinstance(found, str) else Row("", file, file, found)
        for file, found in run_batch(_patient_id, files, jobs, "Reading ids")
    ]


def _patient_id(file: str) -> str:
    from passframe.common import records
    from passframe.common.errors import BadInputError
    from passframe.common.photo import read_photo

    contents = records.read(read_photo(file))
    if contents.format != "dicom" or not (person := contents.images[0].declared.subject.id):
        raise BadInputError("NO_PATIENT_ID", "The file holds no DICOM patient id.", "Give its id with --id.")
    return person


def _report_error(row: "Row", error: "PassframeError", as_json: bool) -> None:
    from passframe.cli.output import error_json, print_error, print_json

    if as_json:
        print_json({"file": row.file, "id": row.id, "status": "error", "error": error_json(error)})
    else:
        print_error(row.file or row.id, error, as_json=False)


def _report(row: "Row", result: "Enrolment", as_json: bool) -> None:
    from dataclasses import asdict

    from passframe.cli.candidates import measures, print_candidates, print_warnings, search_json
    from passframe.cli.output import print_json, printable, say

    if as_json:
        fields = asdict(result)
        del fields["search"]
        search = search_json(result.search) if result.search else {}
        print_json({"file": row.file, "id": row.id, "status": result.status, **search, **fields})
        return
    held = result.status == "held"
    status = click.style(result.status.upper().ljust(9), "yellow" if held else "green", bold=True)
    say(f"{status} {printable(row.id)}  {click.style(printable(row.file), dim=True)}")
    if held and result.search and result.search.decision != "no_match":
        print_candidates(result.search)
    if result.own:
        say(f"  The id's own nearest photo: {measures(result.own)}")
    if result.case_id:
        say(f"  Referred to an officer, as case {result.case_id}.")
    elif held:
        say(f"  {_WHY_HELD[result.hold]}")
    elif result.hold:
        say(f"  Overruled a hold: {result.hold}.")
    print_warnings(result.warnings)
