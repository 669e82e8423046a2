"""`passframe export`."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, get_args

import click
import msgspec

from passframe.cli import options
from passframe.cli.output import note, print_json, printable, say
from passframe.common.record import Codec, EyeColour, Gender, HairColour, RecordFormat

if TYPE_CHECKING:
    from passframe.common.face import Eyes
    from passframe.common.remote import Remote

_subject = options.together(
    click.option("--gender", type=click.Choice(get_args(Gender)), help="As the document states it."),
    click.option("--eye-colour", type=click.Choice(get_args(EyeColour)), help="Not for DICOM."),
    click.option("--hair-colour", type=click.Choice(get_args(HairColour)), help="Not for DICOM."),
    click.option("--height-cm", type=int, help="For iso19794-2011 and dg2-39794."),
    click.option("--patient-name", "name", metavar="FAMILY^GIVEN", help="For DICOM."),
    click.option("--patient-id", "id", help="For DICOM.  [default: a new, unique id]"),
    click.option("--patient-id-issuer", "id_issuer", metavar="NAME", help="For DICOM: who gave the id."),
    click.option("--birth-date", metavar="YYYY-MM-DD", help="For DICOM."),
    click.option("--study-date", metavar="YYYY-MM-DD", help="For DICOM.  [default: today, for a new study]"),
    click.option("--study-uid", metavar="UID", help="For DICOM: the study to join.  [default: a new one]"),
    click.option("--accession-number", metavar="TEXT", help="For DICOM: the order's number."),
)


@click.command()
@click.argument("photo")
@click.option("-o", "--output", required=True, type=options.OUTPUT_FILE, help="The record to write.")
@click.option(
    "--format", "kind", required=True, type=click.Choice(get_args(RecordFormat)), help="Its format."
)
@options.profile
@click.option(
    "--codec", type=click.Choice(get_args(Codec)), help="[default: jpeg for dicom, otherwise jpeg2000]"
)
@click.option("--max-bytes", type=int, help="Budget for the whole record.  [default: 18000 for a DG2]")
@options.strict
@click.option("--pad", is_flag=True, help="Fill what the photo lacks with grey, rather than refuse.")
@_subject
@options.detection
@options.lang
@options.as_json
@options.model_dir
@options.service("detector")
def export(
    photo: str,
    output: Path,
    kind: RecordFormat,
    profile: str,
    codec: Codec | None,
    max_bytes: int | None,
    strict: bool,
    pad: bool,
    eyes: "Eyes | None",
    engine: str,
    lang: str,
    as_json: bool,
    model_dir: Path | None,
    detector: "Remote | None",
    **subject: str | int | None,
) -> None:
    """Write a photo as a chip record, a facial record or DICOM.

    The crop is checked too, and its verdict is printed. Personal fields come only from these options.
    """
    from passframe import records_api
    from passframe.cli.findings import print_report
    from passframe.cli.paths import holds_image
    from passframe.common.workers.batch import run_one
    from passframe.report_json import report_json

    options.refuse_overwriting(photo, output)
    if output.is_file() and holds_image(output):
        raise click.UsageError(f"{output} is a photo. Choose another name, to keep it.")
    job = partial(
        records_api.export,
        photo,
        kind,
        profile,
        codec=codec,
        max_bytes=max_bytes,
        subject=subject,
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
    report, held, size = report_json(result.report), result.image.held, len(result.content)
    if as_json:
        written = {"output": None if refused else str(output), "format": kind, "bytes": size}
        record = msgspec.to_builtins(result.image)
        print_json({"file": photo, **written, "record": record, "warnings": result.warnings, **report})
    else:
        print_report(photo, report)
        summary = f"{kind}, {size:,} bytes, with a {held.width}×{held.height} {held.format}"
        say(f"{printable(str(output))}: {'not written' if refused else summary}")
    if refused:
        raise SystemExit(1)
