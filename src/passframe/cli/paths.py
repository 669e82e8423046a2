"""Turns the files and folders that a user names into a list of photos."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import click

from passframe.cli.options import refuse_overwriting
from passframe.cli.output import note
from passframe.common.errors import BadInputError

# A file with one of these endings was meant as a photo, whatever it holds.
_PHOTO_ENDING = re.compile(
    r"\.(jpe?g|jfif|mpo|png|jp2|j2k|jxl|hei[cf]|avif|webp|tiff?|dng|bmp|gif|p[gp]m|pdf|dg2|fac|dcm)$", re.I
)
# What systems and offices keep beside photos: indexes, spreadsheets and reports.
_COMPANION = re.compile(r"thumbs\.db|desktop\.ini|dicomdir|.*\.(xlsx?|ods|html?)", re.I)
_UTF16_MARKS = (b"\xff\xfe", b"\xfe\xff")
_NOT_TEXT = re.compile(rb"[\x00-\x08\x0e-\x1a]")
_START_BYTES = 1024
_ENDINGS_NAMED = 8


def photo_paths(paths: Iterable[str]) -> list[str]:
    """Files as given; for a folder, every file below it that may be somebody's photo, in name order."""
    found = []
    for path in paths:
        if not Path(path).is_dir():
            found.append(path)
            continue
        files = list(_files_below(path))
        photos = list(filter(_may_be_photo, files))
        if skipped := set(files).difference(photos):
            endings = sorted({Path(file).suffix.lower() or "no ending" for file in skipped})
            kinds = ", ".join(endings[:_ENDINGS_NAMED]) + (", …" if len(endings) > _ENDINGS_NAMED else "")
            note(f"{path}: skipped {len(skipped)} of {len(files)} files, as not photos ({kinds})")
        found += photos
    if not found:
        raise BadInputError("NO_PHOTOS", "The folder holds no photos.", "Check the path.")
    return found


def _files_below(folder: str) -> Iterator[str]:
    """Hidden files aside. A linked folder is followed, unless it has been seen."""
    unlisted: list[OSError] = []
    seen: set[Path] = set()
    for parent, folders, names in os.walk(folder, onerror=unlisted.append, followlinks=True):
        if (real := Path(parent).resolve()) in seen:
            folders.clear()
            continue
        seen.add(real)
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        # os.path keeps the folder spelt as the user typed it.
        yield from (os.path.join(parent, name) for name in sorted(names) if not name.startswith("."))  # noqa: PTH118
    yield from (error.filename for error in unlisted)  # reading them reports the cause


def _may_be_photo(file: str) -> bool:
    """True unless it is known not to be one, since a file that is left out gets no row in a report."""
    from passframe.common.photo.headers import unread_kind

    path = Path(file)
    if _PHOTO_ENDING.search(file):
        return True
    if path.is_fifo():
        return False
    try:
        start = _start(path)
    except OSError:
        return not _COMPANION.fullmatch(path.name)  # the batch reports why it cannot be read
    if _COMPANION.fullmatch(path.name):
        return holds_image(path)  # a download script may give a photo its page's name
    if not (start or path.suffix):
        return True  # a failed upload, where a portal names files by their ids
    is_text = start.startswith(_UTF16_MARKS) or not _NOT_TEXT.search(start)
    return not is_text or unread_kind(start) is not None or holds_photo(path)


def refuse_overwriting_inputs(files: Sequence[str], *reports: Path) -> None:
    if len({report.resolve() for report in reports}) < len(reports):
        raise click.UsageError("The reports need a file each.")
    for report in filter(Path.is_file, reports):
        # Any photo, not only an input: `check --csv *.jpg` makes the first one the report.
        if holds_photo(report):
            raise click.UsageError(f"{report} is a photo. Choose another name, to keep it.")
        for file in files:
            refuse_overwriting(file, report)


def holds_photo(file: str | Path) -> bool:
    """Whether it is an image or a record."""
    from passframe.common.records import starts_like_record

    return holds_image(file) or starts_like_record(_start(file))


def holds_image(file: str | Path) -> bool:
    """Whether it is a plain image, as against a record or anything else."""
    from passframe.common.photo import starts_like_image

    return starts_like_image(_start(file))


def _start(file: str | Path) -> bytes:
    with Path(file).open("rb") as stream:
        return stream.read(_START_BYTES)
