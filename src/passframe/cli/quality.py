"""`passframe quality`."""

from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING

import click

from passframe.cli import options

if TYPE_CHECKING:
    from passframe.common.face import Eyes
    from passframe.common.quality import Quality
    from passframe.common.remote import Remote


@click.command()
@options.paths
@options.detection
@options.as_json
@click.option("--csv", type=options.OUTPUT_FILE, help="Also write a row a photo, in OFIQ's columns.")
@options.jobs
@options.model_dir
@options.service("analyzer")
def quality(
    paths: tuple[str, ...],
    eyes: "Eyes | None",
    engine: str,
    as_json: bool,
    csv: Path | None,
    jobs: int | None,
    model_dir: Path | None,
    analyzer: "Remote | None",
) -> None:
    """Score photos for face recognition, by the components of ISO/IEC 29794-5.

    The components approximate the standard's, and do not conform to it.
    """
    from functools import partial

    import msgspec

    from passframe.cli.batch import run_batch
    from passframe.cli.output import print_error, print_json
    from passframe.cli.paths import photo_paths, refuse_overwriting_inputs
    from passframe.cli.quality_csv import QualityCsv
    from passframe.common.errors import PassframeError
    from passframe.common.output_files import open_whole

    files = photo_paths(paths)
    if eyes and len(files) > 1:
        raise click.UsageError("--eyes marks one photo's eyes: give one photo.")
    work = partial(_assess, eyes, engine, model_dir, analyzer)
    failures = 0
    with ExitStack() as outputs:
        table = None
        if csv:
            refuse_overwriting_inputs(files, csv)
            stream = open_whole(csv, "w", encoding="utf-8", errors="backslashreplace", newline="")
            table = QualityCsv(outputs.enter_context(stream))
        for file, result in run_batch(work, files, jobs, "Scoring"):
            if table:
                table.add(file, result)
            if isinstance(result, PassframeError):
                failures += 1
                print_error(file, result, as_json, key="status")
            elif as_json:
                print_json({"file": file, **msgspec.to_builtins(result)})
            else:
                _print_quality(file, result, with_components=len(files) == 1)
    raise SystemExit(2 if failures else 0)


def _assess(
    eyes: "Eyes | None", engine: str, model_dir: Path | None, analyzer: "Remote | None", file: str
) -> "Quality":
    from passframe import api

    return api.quality(file, eyes=eyes, engine=engine, model_dir=model_dir, analyzer=analyzer)


def _print_quality(file: str, result: "Quality", with_components: bool) -> None:
    from passframe.cli.output import printable, say

    overall = "not assessed" if result.overall is None else f"{result.overall:3}"
    say(f"{overall}  {printable(file)}" + ("" if result.face_found else " (no face was found)"))
    if not (with_components and result.face_found):
        return
    for component in result.components:
        if component.value is None:
            say(f"    -  {component.name:28} not assessed")
        else:
            say(f"  {component.score:3}  {component.name:28} {component.value:.4g}")
