"""`passframe check`."""

from pathlib import Path
from typing import TYPE_CHECKING, TextIO

import click

from passframe.cli import options

if TYPE_CHECKING:
    from passframe.common.face import Eyes
    from passframe.common.remote import Remote


@click.command()
@options.paths
@options.profile
@click.option("--crop", is_flag=True, help="Judge the crop that the profile would make, not the whole photo.")
@options.detection
@options.lang
@options.as_json
@click.option("--all", "show_all", is_flag=True, help="List the passes too, with every measure.")
@click.option(
    "--overlay", type=options.FOLDER, help="Draw what was measured on each photo, into this folder."
)
@click.option("--csv", type=options.OUTPUT_FILE, help="Also write a row a photo, for a spreadsheet.")
@click.option("--html", type=options.OUTPUT_FILE, help="Also write a report with thumbnails and filters.")
@options.jobs
@options.model_dir
@options.service("analyzer")
def check(
    paths: tuple[str, ...],
    profile: str,
    crop: bool,
    eyes: "Eyes | None",
    engine: str,
    lang: str,
    as_json: bool,
    show_all: bool,
    overlay: Path | None,
    csv: Path | None,
    html: Path | None,
    jobs: int | None,
    model_dir: Path | None,
    analyzer: "Remote | None",
) -> None:
    """Judge photos against a profile's rules, and say what to change."""
    from collections import Counter
    from functools import partial

    from passframe.cli.batch import run_batch
    from passframe.cli.check_csv import CsvReport
    from passframe.cli.check_html import HtmlReport
    from passframe.cli.check_job import CheckJob, check_file, overlay_paths, without_old_overlays
    from passframe.cli.findings import print_report
    from passframe.cli.output import note, print_error, print_json
    from passframe.cli.paths import photo_paths, refuse_overwriting_inputs
    from passframe.common.errors import PassframeError
    from passframe.common.language import known_language
    from passframe.common.profiles import load_profile

    job = CheckJob(
        load_profile(profile),
        crop,
        eyes,
        engine,
        known_language(lang),
        model_dir,
        analyzer,
        for_html=html is not None,
    )
    files = photo_paths(paths)
    if overlay:
        files = without_old_overlays(files, paths, overlay) or files  # an empty batch would pass
    if eyes and len(files) > 1:
        raise click.UsageError("--eyes marks one photo's eyes: give one photo.")
    refuse_overwriting_inputs(files, *filter(None, (csv, html)))
    table = CsvReport(_opened(csv)) if csv else None
    page = HtmlReport(_opened(html), job.profile, crop, len(files), job.lang) if html else None
    tasks = list(zip(files, overlay_paths(files, overlay), strict=True))
    verdicts: Counter[str] = Counter()
    for (file, _), checked in run_batch(partial(check_file, job), tasks, jobs, "Checking"):
        result, entry = (checked, checked) if isinstance(checked, PassframeError) else checked
        if table:
            table.add(file, result)
        if page:
            page.add(file, entry)
        if isinstance(result, PassframeError):
            verdicts["error"] += 1
            print_error(file, result, as_json)
            continue
        verdicts[result["verdict"]] += 1
        if as_json:
            print_json({"file": file, **result})
        else:
            print_report(file, result, show_all)
    if len(files) > 1 and not as_json:
        note(", ".join(f"{verdicts[verdict]} {verdict}" for verdict in ("pass", "review", "fail", "error")))
    raise SystemExit(2 if verdicts["error"] else int(verdicts["pass"] < len(files)))


def _opened(report: Path) -> TextIO:
    from passframe.common.output_files import open_growing

    file = open_growing(report, encoding="utf-8", errors="backslashreplace", newline="")
    return click.get_current_context().with_resource(file)
