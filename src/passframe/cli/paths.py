"""Turns the files and folders that a user names into a list of photos."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from passframe.cli.output import note
from passframe.common.errors import BadInputError

# A damaged file with one of these endings is reported. With any other, its content must be a photo's
# or a record's.
_ENDING = re.compile(r"\.(jpe?g|jfif|mpo|png|jp2|j2k|hei[cf]|webp|tiff?|bmp|gif|p[gp]m|dg2|fac|dcm)$", re.I)
_ENDINGS_NAMED = 8


def photo_paths(paths: Iterable[str]) -> list[str]:
    """Files as given; for a folder, the photos below it in name order, hidden files aside."""
    found = []
    for path in paths:
        if not Path(path).is_dir():
            found.append(path)
            continue
        files = list(_files_below(path))
        photos = [file for file in files if _ENDING.search(file) or holds_photo(file)]
        if skipped := set(files).difference(photos):
            # Named, since a PDF or an AVIF among them may be somebody's application.
            endings = sorted({Path(file).suffix.lower() or "no ending" for file in skipped})
            kinds = ", ".join(endings[:_ENDINGS_NAMED]) + (", …" if len(endings) > _ENDINGS_NAMED else "")
            note(f"{path}: skipped {len(skipped)} of {len(files)} files, as not photos ({kinds})")
        found += photos
    if not found:
        raise BadInputError("NO_PHOTOS", "The folder holds no photos.", "Check the path.")
    return found


def _files_below(folder: str) -> Iterator[str]:
    unlisted: list[OSError] = []
    for parent, folders, names in os.walk(folder, onerror=unlisted.append):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        # os.path keeps the folder spelt as the user typed it.
        yield from (os.path.join(parent, name) for name in sorted(names) if not name.startswith("."))  # noqa: PTH118
    yield from (error.filename for error in unlisted)  # reading them reports the cause


def holds_photo(file: str) -> bool:
    from passframe.common.photo import starts_like_image
    from passframe.common.records import starts_like_record

    if Path(file).is_fifo() or Path(file).name == "DICOMDIR":  # the latter is an index, with no image
        return False
    try:
        with Path(file).open("rb") as stream:
            start = stream.read(256)
    except OSError:
        return True  # the batch reports why it cannot be read
    return starts_like_image(start) or starts_like_record(start)


def holds_image(file: Path) -> bool:
    """Whether it is a plain image, as against a record or anything else."""
    from passframe.common.photo import starts_like_image

    with file.open("rb") as stream:
        return starts_like_image(stream.read(256))
