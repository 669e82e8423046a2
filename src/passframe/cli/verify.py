"""`passframe verify`."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from passframe.cli import gallery_options, options

if TYPE_CHECKING:
    from passframe.common.remote import Remote
    from passframe.services.matcher.results import Verification


@click.command()
@click.argument("one", metavar="A")
@click.argument("other", metavar="[B]", required=False)
@click.option("--id", "person", help="In place of B: the person who is enrolled under this id.")
@gallery_options.encoder("How to compare two photos")
@gallery_options.rates
@options.as_json
@gallery_options.place_options
def verify(
    one: str,
    other: str | None,
    person: str | None,
    encoder: str | None,
    rates: dict[str, Any],
    as_json: bool,
    gallery: str | None,
    model_dir: Path | None,
    matcher: "Remote | None",
) -> None:
    """Say whether two photos show one person, or whether a photo shows someone who is enrolled."""
    from dataclasses import asdict

    from passframe.cli.candidates import measures, print_notice, print_warnings
    from passframe.cli.output import badge, error_json, print_json, say
    from passframe.common.errors import BadInputError, NotFoundError
    from passframe.common.workers.batch import run_one
    from passframe.gallery import verify as verify_photos

    if other is not None and person is None:
        names = {"file": one, "other_file": other}
        if not gallery_options.is_typed("gallery"):
            gallery = None  # the variable is for other commands: two photos need no gallery
        elif not gallery_options.is_typed("matcher"):
            matcher = None
        compare = partial(verify_photos, encoder=encoder, model_dir=model_dir, **rates)
        job = partial(compare, one, other, matcher=matcher, gallery=gallery)
    elif person is not None and other is None:
        names = {"file": one, "id": person}
        place = partial(gallery_options.place_of(gallery, matcher, model_dir), encoder=encoder)
        job = partial(_verify_id, place, one, person, rates)
    else:
        raise click.UsageError("Give either a second photo or --id.")
    try:
        result = run_one(job)
    except (BadInputError, NotFoundError) as error:
        if not as_json:
            raise
        print_json(names | {"decision": "error", "error": error_json(error)})
        raise SystemExit(2) from None
    if as_json:
        print_json(names | asdict(result))
    else:
        say(f"{badge(result.decision)}  {measures(result)}")
        print_warnings(result.warnings)
        print_notice(result.notice)


def _verify_id(
    place: gallery_options.Place, photo: str, person: str, rates: dict[str, float]
) -> "Verification":
    return place().verify(photo, person, **rates)
