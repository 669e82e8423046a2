"""Opens a gallery's store, or makes it: anew, from a backup, or from what is left of a damaged one."""

import logging
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from passframe.common.errors import BadInputError
from passframe.services.matcher import audit
from passframe.services.matcher.encoders import BUILT_IN, Encoder, load_encoder, notice
from passframe.services.matcher.stores import Location, copy_store, no_gallery, open_store
from passframe.services.matcher.stores.store import EncoderId, KeptEncoder, Store

if TYPE_CHECKING:
    from passframe.services.matcher.stores.checking import Inspection

_logger = logging.getLogger(__name__)


def open_gallery(
    location: Location, encoder: str | Path | None, model_dir: Path | None, create: bool
) -> Store:
    """`encoder` is for a new gallery. An existing one must have it already."""
    store = open_store(location)
    if store is None and create:
        store = _create(location, load_encoder(encoder, model_dir))
    if store is None:
        raise no_gallery(location)
    if not store.writable:
        _logger.warning("The gallery cannot be written to, so its searches are not journalled.")
    if encoder:
        _require_same(store, encoder, model_dir)
    return store


def restore(backup: Location, location: Location) -> Iterator[int]:
    """Yield the people done at each step."""
    if (source := open_store(backup, read_only=True)) is None:
        raise no_gallery(backup)
    yield from copy_store(source, location)
    open_gallery(location, None, None, create=False).log([audit.event("restore")])


def check(location: Location, save_to: Location | None, model_dir: Path | None) -> "Inspection":
    from passframe.services.matcher.stores.checking import check_gallery

    def spare(damaged: EncoderId) -> KeptEncoder | None:
        return kept(load_encoder(damaged.name, model_dir)) if damaged.name in BUILT_IN else None

    return check_gallery(location, save_to, spare)


def kept(encoder: Encoder) -> KeptEncoder:
    return KeptEncoder.of(encoder.name, encoder.fingerprint, encoder.dimension, encoder.export())


def _create(location: Location, encoder: Encoder) -> Store | None:
    """It is announced, since the path may be a typing error."""
    if store := open_store(location, kept(encoder)):
        store.log([audit.event("create", encoder=encoder.name)])
        about = notice(encoder.name) or f"Its encoder is {encoder.name}."
        _logger.warning("Made a new gallery at %s. %s", location, about)
    return store


def _require_same(store: Store, name: str | Path, model_dir: Path | None) -> None:
    """A built-in name also stands for an earlier release's version, so that an upgrade breaks no script."""
    own = store.encoder()
    if name != own.name and own.fingerprint != load_encoder(name, model_dir).fingerprint:
        cause = f"The gallery's encoder is {own.name} ({own.fingerprint[:12]}), not {name}."
        remedy = "Leave the encoder out to use the gallery's own, or run `passframe gallery reencode`."
        raise BadInputError("ENCODER_MISMATCH", cause, remedy)
