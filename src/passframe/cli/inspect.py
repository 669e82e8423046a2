"""`passframe inspect`."""

from functools import partial
from typing import TYPE_CHECKING

import click
import msgspec

from passframe.cli import options
from passframe.cli.output import print_json, printable, say
from passframe.common.record import InspectedImage

if TYPE_CHECKING:
    from passframe.common.remote import Remote


@click.command()
@click.argument("file")
@options.as_json
@options.service("detector")
def inspect(file: str, as_json: bool, detector: "Remote | None") -> None:
    """Show what a record declares, beside the image that it holds."""
    from passframe import records_api
    from passframe.common.workers.batch import run_one

    inspection = run_one(partial(records_api.inspect, file, detector=detector))
    if as_json:
        print_json({"file": file, **msgspec.to_builtins(inspection)})
        return
    kind = "a plain image, which declares nothing" if inspection.format == "image" else inspection.format
    say(f"{printable(file)}: {kind}")
    for number, image in enumerate(inspection.images, 1):
        title = f"image {number}" if len(inspection.images) > 1 else ""
        say(click.style(_row(title, "declares", "holds"), bold=True))
        for row in _rows(image):
            say(_row(*row))
        for mismatch in image.mismatches:
            say(f"  {click.style('MISMATCH', 'yellow', bold=True)} {mismatch}")


def _rows(image: InspectedImage) -> list[tuple[str, str, str]]:
    fields, held = msgspec.to_builtins(image.declared), image.held
    size = "×".join(str(fields.pop(side, "?")) for side in ("width", "height"))
    file = f"{held.format}, {held.byte_count:,} bytes" if held.byte_count else "pixels"
    rows = [
        ("size", size.replace("?×?", "-"), f"{held.width}×{held.height}"),
        ("codec", fields.pop("codec", "-"), file),
    ]
    fields["points"] = [f"{point.code} at ({point.x}, {point.y})" for point in image.declared.points]
    fields["pose"] = [f"{axis} {degrees}°" for axis, degrees in fields.get("pose", {}).items()]
    subject = fields.pop("subject", {})
    for name, value in (fields | subject).items():
        if text := ", ".join(map(str, value)) if isinstance(value, list | tuple) else str(value):
            rows.append((name.replace("_", " "), printable(text), ""))
    return rows


def _row(name: str, declared: str, held: str) -> str:
    return f"  {name:<17}{declared:<19} {held}".rstrip()
