"""`passframe gallery backup`, `restore`, `reencode` and `check`."""

from dataclasses import asdict

import click

from passframe.cli import gallery_options, options
from passframe.cli.gallery_options import Place
from passframe.cli.output import note, print_json, printable, progress_bar, say


@click.command()
@click.argument("destination")
@gallery_options.place
def backup(destination: str, place: Place) -> None:
    """Copy the gallery to a new folder or Milvus URI. The copy is a gallery too."""
    gallery = place()
    with progress_bar(len(gallery), "Copying") as advance:
        people = gallery.backup(destination, progress=advance)
    say(f"People copied: {people:,}.")


@click.command()
@click.argument("source")
@options.setting("--gallery", metavar="DIR", required=True, help="Where to make it. No gallery may be there.")
def restore(source: str, gallery: str) -> None:
    """Make a gallery from a backup, checking every record."""
    from passframe.gallery import Gallery

    with progress_bar(None, "Copying") as advance:
        people = Gallery(gallery).restore(source, progress=advance)
    say(f"People copied: {people:,}.")


@click.command()
@gallery_options.encoder("The new one", required=True)
@gallery_options.place
def reencode(encoder: str, place: Place) -> None:
    """Move to another encoder, from the stored faces. If it is interrupted, run it again."""
    gallery = place()
    with progress_bar(gallery.stats().photos, "Re-encoding") as advance:
        done = gallery.reencode(encoder, progress=advance)
    say(f"The gallery uses {printable(gallery.stats().encoder)}. Photos re-encoded: {done:,}.")


@click.command()
@click.option("--save-to", metavar="DEST", help="Save all that is whole in a new folder or Milvus URI.")
@options.as_json
@gallery_options.place
def check(save_to: str | None, as_json: bool, place: Place) -> None:
    """Read every record, and name each damaged one. Exit status 1: something is damaged."""
    found = place().check(save_to)
    if as_json:
        print_json(asdict(found))
        raise SystemExit(int(bool(found.damage)))
    for damage in found.damage:
        whose = [f"id {damage.id!r}" if damage.id else "", f"photo {damage.photo}" if damage.photo else ""]
        say(printable(f"DAMAGED  {', '.join(filter(None, [damage.part, *whose]))}: {damage.problem}"))
    say(f"Whole: {found.photos:,} photos, {found.cases:,} cases and {found.entries:,} journal entries.")
    say(f"The journal ends with {found.journal_head or 'no entry'}.")
    if save_to is not None:
        note(f"They are saved as a new gallery at {save_to}.")
    elif found.damage:
        note("Restore a backup, or keep what is whole with --save-to. [GALLERY_DAMAGED]")
    raise SystemExit(int(bool(found.damage)))


COMMANDS = [backup, restore, reencode, check]
