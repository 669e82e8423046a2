"""`Gallery` and `verify`: the one way into the matcher, for Python callers, the commands and the page."""

from passframe.gallery.casework import Casework
from passframe.gallery.enrolment import Enrolling
from passframe.gallery.search import Searching, verify
from passframe.gallery.upkeep import Upkeep

__all__ = ["Gallery", "verify"]


class Gallery(Enrolling, Searching, Casework, Upkeep):
    """Enrolled people: in a folder, in Milvus, or behind a running service. Threads may share one.

    `create` and the first enrolment make a missing gallery. Until then everything else raises, so that a
    mistyped path cannot answer "no match". A photo is a path, a file's bytes or an RGB array. Every change,
    search and reading of a face is journalled. Methods raise `PassframeError`, with a stable `reason`.

    Args:
        location: A folder or a Milvus URI.
        encoder: For a new gallery: a built-in name or your own file. An existing one must have it already.
        model_dir: Where the models are kept, if not in the user's cache.
        matcher: In place of `location`, the address of a running matcher, or a `Remote` with credentials.
    """
