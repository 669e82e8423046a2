"""`passframe basis`."""

from collections import defaultdict
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from passframe.cli import options
from passframe.cli.output import note, print_error, print_json, printable, say
from passframe.common.errors import BadInputError, PassframeError
from passframe.common.output_files import write_whole

if TYPE_CHECKING:
    from passframe.services.matcher.calibration import Calibration
    from passframe.services.matcher.encoders.basis import Basis
    from passframe.services.matcher.portrait import Portrait

_MAX_PHOTOS = 10_000  # about 3 GB of memory in training, and more would add little
# Renewals put first among 10,000 faces, by texture bases of so many people: 10, 2 %; 100, 43 %; 1,000, 80 %.
_ENOUGH_PEOPLE = 1000
_HELD_OUT = 0.2  # of the people: a basis must be calibrated on faces that it has not seen

_person_folders = click.option(
    "--person-folders",
    is_flag=True,
    help="Each folder holds one person's photos.  [default: each photo shows another person]",
)


@click.group()
def basis() -> None:
    """Train and rank eigenface bases; calibrate your own model."""


@basis.command()
@options.paths
@click.option(
    "-o", "--output", required=True, type=options.OUTPUT_FILE, help="The basis file, such as my.npz."
)
@click.option(
    "--kind",
    type=click.Choice(["eigenface-classic", "eigenface"]),
    default="eigenface-classic",
    help="The paper's basis of pixels, or the far stronger one of texture.",
)
@click.option(
    "--components", type=click.IntRange(1, 2048), help="At most.  [default: 128; 512 for eigenface]"
)
@_person_folders
@options.jobs
@options.model_dir
def train(
    paths: tuple[str, ...],
    output: Path,
    kind: str,
    components: int | None,
    person_folders: bool,
    jobs: int | None,
    model_dir: Path | None,
) -> None:
    """Train a basis on photos, for use as `--encoder FILE`."""
    import random
    from dataclasses import replace

    from passframe.services.matcher.encoders.basis import Kind
    from passframe.services.matcher.encoders.calibrating import MIN_PEOPLE, calibrate
    from passframe.services.matcher.encoders.fitting import train_basis

    if output.suffix != ".npz" or not output.parent.is_dir():
        raise click.BadParameter("give a .npz file in a folder that exists", param_hint="--output")
    people, complete = _people(paths, person_folders, MIN_PEOPLE + 2, jobs, model_dir)
    random.Random(0).shuffle(people)
    held_out = max(round(_HELD_OUT * len(people)), MIN_PEOPLE)
    vectors = Kind.TEXTURE if kind == "eigenface" else Kind.PIXELS
    trained = train_basis(output.stem, vectors, people[held_out:], components)
    trained = replace(trained, calibration=calibrate(trained, people[:held_out]))
    output.touch(0o600)  # from few photos, eigenfaces can be recognised
    write_whole(output, trained.export())
    say(f"{printable(str(output))}: {trained.dimension} components from {len(people) - held_out:,} people.")
    say(_reach(trained.calibration, held_out))
    if len(people) - held_out < _ENOUGH_PEOPLE:
        note(
            f"Warning: a basis of fewer than {_ENOUGH_PEOPLE:,} people misses many duplicates, and one of "
            "under 100 misses most. Use it for study only; the built-in encoders do far better."
        )
    raise SystemExit(0 if complete else 2)


@basis.command()
@click.argument("bases", metavar="BASIS...", nargs=-1, required=True)
@click.option(
    "--photos", metavar="PATH", multiple=True, required=True, help="Faces that no basis was trained on."
)
@options.as_json
@options.jobs
@options.model_dir
def rank(
    bases: tuple[str, ...], photos: tuple[str, ...], as_json: bool, jobs: int | None, model_dir: Path | None
) -> None:
    """Rank classic bases by their reconstruction loss e(v), the best first."""
    import numpy as np

    from passframe.services.matcher.encoders.pixels import masked_pixels

    loaded = {name: _classic_basis(name) for name in bases}
    people, complete = _people(photos, False, 1, jobs, model_dir)
    vectors = np.array([masked_pixels(portrait) for [portrait] in people])
    for loss, name in sorted((each.reconstruction_loss(vectors), name) for name, each in loaded.items()):
        size = loaded[name].dimension
        if as_json:
            print_json({"basis": name, "loss": loss, "components": size, "photos": len(people)})
        else:
            say(f"{loss:>12,.0f}  {printable(name)} ({size} components)")
    raise SystemExit(0 if complete else 2)


@basis.command()
@click.argument("descriptor", type=options.EXISTING_FILE)
@options.paths
@_person_folders
@options.jobs
@options.model_dir
def calibrate(
    descriptor: Path, paths: tuple[str, ...], person_folders: bool, jobs: int | None, model_dir: Path | None
) -> None:
    """Measure an ONNX model's error rates on your photos, for use without a gallery of 20 people."""
    from passframe.services.matcher.encoders import calibrating, own_model

    encoder = own_model.load(descriptor)
    people, complete = _people(paths, person_folders, calibrating.MIN_PEOPLE, jobs, model_dir)
    calibration = calibrating.calibrate(encoder, people)
    say(f"Wrote {printable(str(own_model.save_calibration(encoder.recipe, calibration)))}")
    say(_reach(calibration, len(people)))
    raise SystemExit(0 if complete else 2)


def _classic_basis(name: str) -> "Basis":
    from passframe.services.matcher.encoders import load_encoder
    from passframe.services.matcher.encoders.basis import Basis, Kind

    encoder = None if name == "resnet" else load_encoder(name)
    if not isinstance(encoder, Basis) or encoder.kind is not Kind.PIXELS:
        cause = f"{name} cannot rebuild a face, so it has no reconstruction loss."
        raise BadInputError("NOT_CLASSIC", cause, "Rank bases of the kind eigenface-classic.")
    return encoder


def _people(
    paths: tuple[str, ...], by_folder: bool, fewest: int, jobs: int | None, model_dir: Path | None
) -> "tuple[list[list[Portrait]], bool]":
    """Each person's portraits, and whether every photo gave one."""
    from passframe.cli.batch import run_batch
    from passframe.cli.paths import photo_paths

    files = photo_paths(paths)
    if len(files) > _MAX_PHOTOS:
        cause = f"There are {len(files):,} photos; the limit is {_MAX_PHOTOS:,}."
        raise BadInputError("TOO_MANY_PHOTOS", cause, "Use a sample of them.")
    people: dict[Path | int, list[Portrait]] = defaultdict(list)
    failed = 0
    for file, result in run_batch(partial(_portrait, model_dir), files, jobs, "Finding faces"):
        if isinstance(result, PassframeError):
            print_error(file, result, as_json=False)
            failed += 1
        else:
            people[Path(file).absolute().parent if by_folder else len(people)].append(result)
    if failed:
        note(f"Left out {failed} of {len(files)} photos.")
    if len(people) < fewest:
        cause = f"This needs photos of {fewest} or more people; these show {len(people)}."
        raise BadInputError("TOO_FEW_PHOTOS", cause, "Add photos; hundreds of people do far better.")
    return list(people.values()), not failed


def _portrait(model_dir: Path | None, file: str) -> "Portrait":
    from passframe import wiring
    from passframe.common.photo import read_photo
    from passframe.services.matcher.portrait import Portrait
    from passframe.services.matcher.sample import FACE_ONLY

    return Portrait.of(wiring.local_detector(model_dir).detect(read_photo(file), FACE_ONLY))


def _reach(calibration: "Calibration", people: int) -> str:
    lowest = 10 ** calibration.log_rates[0]
    return f"Calibrated on {people:,} people; false match rates below {lowest:.1g} are extrapolated."
