"""`passframe gallery`, with its commands on people."""

import os
from dataclasses import asdict
from pathlib import Path

import click

from passframe.cli import gallery_cases, gallery_history, gallery_options, gallery_upkeep, options
from passframe.cli.gallery_options import Place
from passframe.cli.output import note, print_json, printable, say


@click.group(commands=[*gallery_cases.COMMANDS, gallery_history.history, *gallery_upkeep.COMMANDS])
def gallery() -> None:
    """Look after a gallery. All of these are safe while it is in use."""


gallery.add_command(gallery_upkeep.backup, "copy")


@gallery.command()
@gallery_options.encoder("Fixed until `reencode`")
@gallery_options.place
def create(encoder: str | None, place: Place) -> None:
    """Make an empty gallery, unless there is one."""
    made = place(encoder=encoder)
    made.create()
    found = made.stats()
    say(f"The gallery uses {printable(found.encoder)}. People: {found.people:,}.")


@gallery.command()
@options.as_json
@gallery_options.place
def stats(as_json: bool, place: Place) -> None:
    """Show its size and its encoder."""
    fields = asdict(place().stats())
    if as_json:
        print_json(fields)
        return
    for name, value in fields.items():
        if value != "":
            say(f"{name.replace('_', ' '):<16}{printable(str(value))}")


@gallery.command("list")
@options.as_json
@gallery_options.place
def list_ids(as_json: bool, place: Place) -> None:
    """Print every id."""
    for person in place().ids():
        if as_json:
            print_json({"id": person})
        else:
            say(printable(person))


@gallery.command()
@click.argument("person", metavar="ID")
@click.option("--faces", type=options.FOLDER, help="Write the stored faces into this folder, as SHA256.jpg.")
@options.as_json
@gallery_options.place
def get(person: str, faces: Path | None, as_json: bool, place: Place) -> None:
    """Show one person's photos: when each was enrolled, its file's SHA-256, and its id."""
    from passframe.common.output_files import make_folder, write_whole

    found, photos = place().get(person, faces=faces is not None), []
    for photo in found.photos:
        fields = {"enrolled_at": photo.enrolled_at.isoformat(), "sha256": photo.sha256}
        if faces:
            make_folder(faces)
            write_whole(path := faces / f"{photo.sha256}.jpg", photo.jpeg)
            fields["face"] = os.fspath(path)
        photos.append(fields | {"photo_id": photo.photo_id})
    if as_json:
        print_json({"id": found.id, "photos": photos})
        return
    for fields in photos:
        say(printable("  ".join(fields.values())))


@gallery.command()
@click.argument("people", metavar="ID...", nargs=-1, required=True)
@click.option("--photo", "photo_id", metavar="PHOTO_ID", help="Remove only this photo, as `get` names it.")
@options.as_json
@gallery_options.place
def delete(people: tuple[str, ...], photo_id: str | None, as_json: bool, place: Place) -> None:
    """Remove people, and erase their ids, faces, templates and cases from the disk."""
    if photo_id is not None:
        _delete_photo(people, photo_id, as_json, place)
        return
    deletion = place().delete(*people)
    if as_json:
        print_json(asdict(deletion))
    elif deletion.deleted:
        say(f"People {'deleted and erased' if deletion.erased else 'deleted'}: {len(deletion.deleted):,}.")
    if deletion.deleted and not deletion.erased:
        note("Their bytes stay in the store's files until it compacts them.")
    for person in deletion.missing:
        note(f"Nobody is enrolled as {person!r}. Check the id. [ID_NOT_FOUND]")
    raise SystemExit(2 if deletion.missing else 0)


def _delete_photo(people: tuple[str, ...], photo_id: str, as_json: bool, place: Place) -> None:
    if len(people) != 1:
        raise click.UsageError("With --photo, give one id.")
    left = place().delete_photo(people[0], photo_id)
    if as_json:
        print_json({"id": left.id, "deleted_photo": photo_id, "photos": len(left.photos)})
    else:
        say(f"The photo is deleted. Photos left: {len(left.photos):,}.")
