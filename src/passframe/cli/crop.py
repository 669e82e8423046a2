"""`passframe crop`."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from passframe.cli import options
from passframe.cli.output import note, print_json, printable, say

if TYPE_CHECKING:
    from passframe.common.face import Eyes
    from passframe.common.remote import Remote


@click.command()
@click.argument("photo")
@click.option("-o", "--output", required=True, type=options.OUTPUT_FILE, help="A .jpg or .png file.")
@options.profile
@click.option("--sheet", is_flag=True, help="Write a 10×15 cm print sheet with cut marks.")
@click.option("--pad", is_flag=True, help="Fill what the photo lacks with grey, rather than refuse.")
@options.strict
@options.detection
@options.lang
@options.as_json
@options.model_dir
@options.service("detector")
def crop(
    photo: str,
    output: Path,
    profile: str,
    sheet: bool,
    pad: bool,
    strict: bool,
    eyes: "Eyes | None",
    engine: str,
    lang: str,
    as_json: bool,
    model_dir: Path | None,
    detector: "Remote | None",
) -> None:
    """Crop a photo to a profile's size and head position.

    The crop is checked too, and its verdict is printed.
    """
    from passframe import api
    from passframe.cli.findings import print_report
    from passframe.common.crop import FORMATS_BY_SUFFIX
    from passframe.common.workers.batch import run_one
    from passframe.report_json import report_json

    if (kind := FORMATS_BY_SUFFIX.get(output.suffix.lower())) is None:
        raise click.BadParameter("the name must end in .jpg, .jpeg or .png", param_hint="--output")
    options.refuse_overwriting(photo, output)
    job = partial(
        api.crop,
        photo,
        profile,
        format=kind,
        sheet=sheet,
        pad=pad,
        eyes=eyes,
        engine=engine,
        lang=lang,
        model_dir=model_dir,
        detector=detector,
    )
    result = run_one(job)
    refused = strict and result.verdict != "pass"
    if not refused:
        result.save(output)
    for warning in result.warnings:
        note(f"Warning: {warning}")
    report = report_json(result.report)
    if as_json:
        size = {
            "width": result.width,
            "height": result.height,
            "dpi": result.dpi,
            "bytes": len(result.content),
        }
        written = {"output": None if refused else str(output), **size, "warnings": result.warnings}
        print_json({"file": photo, **written, **report})
    else:
        print_report(photo, report)
        dpi = f" at {result.dpi} dpi" if result.dpi else ""
        summary = f"{result.width}×{result.height}{dpi}, {len(result.content):,} bytes"
        say(f"{printable(str(output))}: {'not written' if refused else summary}")
    if refused:
        raise SystemExit(1)
