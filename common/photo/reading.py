"""Takes a photo as a caller gives it: a path, bytes or an array."""

import os
from typing import TypeAlias

from passframe.common.detection import Photo
from passframe.common.errors import BadInputError
from passframe.common.photo.limits import MAX_BYTES, check_byte_count

PhotoInput: TypeAlias = Photo | str | os.PathLike[str]


def read_photo(photo: PhotoInput) -> Photo:
    """Read a path; pass bytes and arrays through."""
    if not isinstance(photo, str | os.PathLike):
        return photo
    try:
        with open(photo, "rb") as file:  # noqa: PTH123
            check_byte_count(os.fstat(file.fileno()).st_size)
            return file.read(MAX_BYTES + 1)  # a pipe states no size
    except (OSError, ValueError) as error:  # the second for a null in the path
        cause = f"The file cannot be read: {getattr(error, 'strerror', error)}."
        raise BadInputError("UNREADABLE_FILE", cause, "Check its path and permissions.") from error
