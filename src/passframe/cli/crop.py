"""`passframe crop`."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from passframe.cli import options
from passframe.cli.output import note, print_error, print_json, printable, say

if TYPE_CHECKING:
    from passframe.common.crop import Crop
    from passframe.common.face import Eyes
    from passframe.common.remote import Remote


@click.command()
@options.paths
@click.option(
    "-o", "--output", required=True, metavar="FILE|DIR", help="A .jpg or .png file; for a batch, a folder."
)
@options.profile
@click.option("--sheet", is_flag=True, help="Write a 10×15 cm print sheet with cut marks.")
@click.option("--pad", is_flag=True, help="Fill what the photo lacks with grey, rather than refuse.")
@click.option("--png", is_flag=True, help="In a batch, write PNG files and not JPEG.")
@click.option("--overwrite", is_flag=True, help="In a batch, replace files that are in the folder already.")
@options.strict
@options.detection
@options.lang
@options.as_json
@options.jobs
@options.model_dir
@options.service("detector")
def crop(
    paths: tuple[str, ...],
    output: str,
    profile: str,
    sheet: bool,
    pad: bool,
    png: bool,
    overwrite: bool,
    strict: bool,
    eyes: "Eyes | None",
    engine: str,
    lang: str,
    as_json: bool,
    jobs: int | None,
    model_dir: Path | None,
    detector: "Remote | None",
) -> None:
    """Crop photos to a profile's size and head position.

    Each crop is checked too, and its verdict is printed.
    """
    from passframe import api
    from passframe.cli.batch import run_batch
    from passframe.cli.crop_files import is_batch, save_in_batch
    from passframe.common.crop import FORMATS_BY_SUFFIX
    from passframe.common.errors import PassframeError
    from passframe.common.language import known_language
    from passframe.common.profiles import load_profile

    batch = is_batch(paths, output)
    outputs = _batch_outputs(paths, Path(output), png) if batch else _one_output(paths[0], Path(output), png)
    if eyes and len(outputs) > 1:
        raise click.UsageError("--eyes marks one photo's eyes: give one photo.")
    job = partial(
        api.crop,
        profile=load_profile(profile),
        format=FORMATS_BY_SUFFIX[outputs[0][1].suffix.lower()],
        sheet=sheet,
        pad=pad,
        eyes=eyes,
        engine=engine,
        lang=known_language(lang),
        model_dir=model_dir,
        detector=detector,
    )
    status = 0
    results = run_batch(job, [file for file, _ in outputs], jobs, "Cropping")
    for (file, result), (_, path) in zip(results, outputs, strict=True):
        try:
            if isinstance(result, PassframeError):
                raise result
            refused = strict and result.verdict != "pass"
            if not refused:
                if batch:
                    save_in_batch(path, result.content, overwrite)
                else:
                    result.save(path)
        except PassframeError as error:
            if not batch:
                raise
            print_error(file, error, as_json)
            status = 2
        else:
            _print_crop(file, result, path, not refused, as_json)
            status = max(status, refused)
    raise SystemExit(int(status))


def _one_output(photo: str, output: Path, png: bool) -> list[tuple[str, Path]]:
    from passframe.common.crop import FORMATS_BY_SUFFIX

    endings = [".png"] if png else list(FORMATS_BY_SUFFIX)
    if output.suffix.lower() not in endings:
        raise click.BadParameter(f"the name must end in {' or '.join(endings)}", param_hint="--output")
    options.refuse_overwriting(photo, output)
    return [(photo, output)]


def _batch_outputs(paths: tuple[str, ...], folder: Path, png: bool) -> list[tuple[str, Path]]:
    from passframe.cli.crop_files import crop_paths, without_old_crops
    from passframe.cli.paths import photo_paths
    from passframe.common.crop import FORMATS_BY_SUFFIX

    if folder.is_file() or (folder.suffix.lower() in FORMATS_BY_SUFFIX and not folder.is_dir()):
        raise click.BadParameter("several photos need a folder, not a file", param_hint="--output")
    files = without_old_crops(photo_paths(paths), paths, folder)
    return list(zip(files, crop_paths(files, folder, ".png" if png else ".jpg"), strict=True))


def _print_crop(file: str, crop: "Crop", path: Path, written: bool, as_json: bool) -> None:
    from passframe.cli.findings import print_report
    from passframe.report_json import report_json

    report = report_json(crop.report)
    if not as_json:
        print_report(file, report)
    for warning in crop.warnings:
        note(f"Warning: {warning}")
    if as_json:
        size = {"width": crop.width, "height": crop.height, "dpi": crop.dpi, "bytes": len(crop.content)}
        print_json(
            {
                "file": file,
                "output": str(path) if written else None,
                **size,
                "warnings": crop.warnings,
                **report,
            }
        )
        return
    dpi = f" at {crop.dpi} dpi" if crop.dpi else ""
    summary = f"{crop.width}×{crop.height}{dpi}, {len(crop.content):,} bytes"
    say(f"{printable(str(path))}: {summary if written else 'not written'}")
