"""`passframe dicom`."""

import functools
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from passframe.cli import options
from passframe.cli.options import EXISTING_FILE, Command, Decorator, setting
from passframe.cli.output import note, print_error, print_json, printable, say
from passframe.common.errors import PassframeError

if TYPE_CHECKING:
    from passframe.dicom import Archive

# Not the services' own --token and --tls-*, whose variables would send their secrets to the archive.
_ACCESS = {
    "user": setting("--dicom-user", metavar="NAME"),
    "password": setting("--dicom-password", help="Give it as a variable: others can read a command line."),
    "token": setting("--dicom-token", help="A bearer token, for DICOMweb."),
    "tls_ca": setting("--dicom-tls-ca", type=EXISTING_FILE, help="Who signed the archive's certificate."),
    "tls_cert": setting("--dicom-tls-cert", type=EXISTING_FILE, help="Own certificate, for mutual TLS."),
    "tls_key": setting("--dicom-tls-key", type=EXISTING_FILE, help="Its private key."),
    "calling_title": setting(
        "--dicom-calling-title", metavar="AET", default="PASSFRAME", help="For C-STORE."
    ),
    "timeout": setting(
        "--dicom-timeout",
        type=click.FloatRange(0, min_open=True),
        default=30.0,
        help="Seconds for one request.",
    ),
}


def _archive(flag: str, description: str) -> Decorator:
    """Add the archive's address and credentials. The command receives `archive`."""

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def with_archive(address: str, **values: Any) -> Any:
            from passframe.dicom import Archive

            access = {name: values.pop(f"dicom_{name}") for name in _ACCESS}
            return command(archive=Archive(address, **access), **values)

        address = click.option(flag, "address", metavar="ADDRESS", required=True, help=description)
        return options.together(address, *_ACCESS.values())(with_archive)

    return decorate


@click.group()
def dicom() -> None:
    """Send photos to a DICOM archive, and fetch them."""


@dicom.command()
@options.paths
@_archive("--to", "dicom://AET@host:port, dicom+tls://AET@host:port, or a DICOMweb URL.")
@options.as_json
def send(paths: tuple[str, ...], archive: "Archive", as_json: bool) -> None:
    """Store DICOM files by C-STORE or STOW-RS. A file with no patient id is never sent."""
    from passframe.cli.paths import photo_paths
    from passframe.dicom import send_many

    files = photo_paths(paths)
    failed = False
    for file, outcome in zip(files, send_many(files, archive), strict=True):
        if isinstance(outcome, PassframeError):
            print_error(file, outcome, as_json)
            failed = True
            continue
        warnings = [f"The archive stored it with {outcome.warning}."] if outcome.warning else []
        if as_json:
            print_json({"file": file, "status": "stored", "uid": outcome.uid, "warnings": warnings})
        else:
            say(f"{printable(file)}: stored")
            for warning in warnings:
                note(f"Warning: {warning}")
    raise SystemExit(2 if failed else 0)


@dicom.command()
@click.option("--patient-id", metavar="ID", required=True, help="The exact id.")
@click.option("--patient-id-issuer", "issuer", metavar="NAME", help="Who gave it, if several have used it.")
@_archive("--from", "The archive's DICOMweb URL.")
@click.option("-o", "--output", required=True, type=options.FOLDER, help="The folder for the photos.")
@options.as_json
def fetch(patient_id: str, issuer: str | None, archive: "Archive", output: Path, as_json: bool) -> None:
    """Save a patient's photographs, found by QIDO-RS and WADO-RS, to check, verify or enrol them.

    Their paths are printed, oldest study first.
    """
    from passframe.common.output_files import make_folder, write_whole
    from passframe.dicom import fetch

    photos = {output / f"{photo.uid}.dcm": photo for photo in fetch(patient_id, archive, issuer=issuer)}
    make_folder(output)
    # A folder is enrolled under one id, so it must not come to hold two people.
    if any(path not in photos and not path.name.startswith(".") for path in output.iterdir()):
        raise click.UsageError(
            f"{output} holds other files, perhaps another person's. Choose an empty folder."
        )
    for path, photo in photos.items():
        write_whole(path, photo.content)
        if as_json:
            print_json({"file": str(path), "uid": photo.uid, "study_date": photo.study_date})
        else:
            say(printable(str(path)))
