"""Where `passframe crop` writes: one named file, or a folder that mirrors a batch."""

import os
from collections.abc import Sequence
from pathlib import Path

import click

from passframe.common.errors import BadInputError, ConflictError
from passframe.common.output_files import make_folder, write_whole


def is_batch(paths: Sequence[str], output: str) -> bool:
    return len(paths) > 1 or Path(paths[0]).is_dir() or Path(output).is_dir() or output.endswith(os.sep)


def without_old_crops(files: list[str], named: Sequence[str], folder: Path) -> list[str]:
    """Leave out what an earlier run wrote into a subfolder of the photos."""
    home = folder.resolve()
    places = (Path(path).resolve() for path in named)
    if any(home == (place if place.is_dir() else place.parent) for place in places):
        raise click.UsageError(f"{folder} holds the photos themselves. Choose another folder for the crops.")
    if not any(home.is_relative_to(Path(path).resolve()) for path in named):
        return files
    return [file for file in files if not Path(file).resolve().is_relative_to(home)] or files


def crop_paths(files: Sequence[str], folder: Path, suffix: str) -> list[Path]:
    """Each photo's own name and subfolder. Where two would share a name, the later ones are numbered."""
    places = [Path(os.path.abspath(file)) for file in files]  # noqa: PTH100 (a link keeps its own name)
    root = os.path.commonpath([place.parent for place in places])
    wanted = [folder / place.relative_to(root).with_suffix(suffix) for place in places]
    taken = {str(path).casefold() for path in wanted}
    given: set[str] = set()
    paths = []
    for first_choice in wanted:
        path, number = first_choice, 1
        while str(path).casefold() in (given if number == 1 else taken):
            number += 1
            path = first_choice.with_stem(f"{first_choice.stem}-{number}")
        given.add(str(path).casefold())
        taken.add(str(path).casefold())
        paths.append(path)
    return paths


def save_in_batch(path: Path, content: bytes, overwrite: bool) -> None:
    """A name or a subfolder that cannot be written is this photo's error, and stops no other."""
    try:
        make_folder(path.parent)
        if not overwrite:
            _require_free(path, content)
        write_whole(path, content)
    except OSError as error:
        cause = f"{path} cannot be written: {error.strerror}."
        raise BadInputError("UNWRITABLE_FILE", cause, "Check its name, its folder and the disk.") from error


def _require_free(path: Path, content: bytes) -> None:
    """Nobody named this file, and it may be another person's photo. The same crop may be made again."""
    if path.is_file() and path.read_bytes() != content:
        raise ConflictError(
            "OUTPUT_EXISTS", f"{path} exists already.", "Choose another folder, or add --overwrite."
        )
