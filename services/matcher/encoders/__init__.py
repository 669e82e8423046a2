"""Encoders turn a portrait into a template."""

import logging
from collections.abc import Callable
from functools import lru_cache, partial
from pathlib import Path

import msgspec

from passframe.common.errors import BadInputError, SetupError
from passframe.services.matcher.encoders import own_model, resnet
from passframe.services.matcher.encoders.basis import MAX_BYTES, Basis
from passframe.services.matcher.encoders.encoder import Encoder
from passframe.services.matcher.encoders.onnx_model import Recipe

__all__ = [
    "BUILT_IN",
    "SHIPPED_BASES",
    "Encoder",
    "load_encoder",
    "notice",
    "restore_encoder",
]

SHIPPED_BASES = {
    name: Path(__file__).parent.parent / "data" / f"{name}.npz" for name in ("eigenface", "eigenface-classic")
}
_DEFAULT = "resnet"
_FALLBACK = "eigenface"
# The figures are those of docs/accuracy.md.
_FALLBACK_NOTICE = (
    "The encoder is eigenface, which misses about 18 % of people who return years later; resnet misses 3 %. "
    "To switch a gallery, run `passframe models fetch --resnet`, then "
    "`passframe gallery reencode --gallery DIR --encoder resnet`."
)


def load_encoder(name: str | Path | None = None, model_dir: Path | None = None) -> Encoder:
    """A built-in encoder by name, a basis file, or the .toml descriptor of an ONNX model.

    With no name it is `resnet`, or `eigenface` where that model cannot be had.
    """
    if not name:
        return _default(model_dir)
    if load := BUILT_IN.get(str(name)):
        return load(model_dir)
    path = Path(name)
    if not path.is_file() or path.suffix.lower() == ".onnx":
        remedy = (
            f"Use {', '.join(BUILT_IN)}, a file from `passframe basis train`, "
            "or the .toml descriptor of an ONNX model."
        )
        raise BadInputError("UNKNOWN_ENCODER", f"There is no encoder {name}.", remedy)
    return own_model.load(path) if path.suffix.lower() == ".toml" else _load_basis(path)


def restore_encoder(content: bytes, model_dir: Path | None = None) -> Encoder:
    """The encoder whose `export` gave `content`."""
    for signature, restore in RESTORERS.items():
        if content.startswith(signature):
            return restore(content, model_dir)
    raise _unknown_kind("its kind is not one that this release knows")


def notice(encoder_name: str) -> str | None:
    """What users of this encoder should be told with each of its results, if anything."""
    return _FALLBACK_NOTICE if encoder_name == _FALLBACK else None


def _default(model_dir: Path | None) -> Encoder:
    try:
        return load_encoder(_DEFAULT, model_dir)
    except SetupError as error:
        logging.getLogger(__name__).warning("Using the %s encoder. %s", _FALLBACK, error.cause)
        return load_encoder(_FALLBACK)


def _load_basis(path: Path, model_dir: Path | None = None) -> Basis:
    return _read_basis(path.resolve(), path.stat().st_mtime_ns)


@lru_cache(maxsize=4)
def _read_basis(path: Path, modified: int) -> Basis:
    """`modified` is only part of the cache's key."""
    with path.open("rb") as file:
        return Basis.from_bytes(file.read(MAX_BYTES))


def _restore_basis(content: bytes, model_dir: Path | None) -> Encoder:
    return Basis.from_bytes(content)


def _restore_onnx(content: bytes, model_dir: Path | None) -> Encoder:
    try:
        recipe = msgspec.json.decode(content, type=Recipe)
    except msgspec.DecodeError as error:
        raise _unknown_kind(str(error)) from error
    if recipe.path is None:
        return resnet.restore(recipe, model_dir)
    return own_model.restore(recipe, Path(recipe.path), model_dir)


def _unknown_kind(why: str) -> BadInputError:
    cause = f"The gallery's encoder is damaged, or is from a later release: {why}."
    return BadInputError("BAD_ENCODER", cause, "Upgrade passframe, or restore a backup.")


# A new kind of encoder needs a row in each of these two tables. Each function is given the model folder.
BUILT_IN: dict[str, Callable[[Path | None], Encoder]] = {
    "resnet": lru_cache(maxsize=2)(resnet.load),
    "eigenface": partial(_load_basis, SHIPPED_BASES["eigenface"]),
    "eigenface-classic": partial(_load_basis, SHIPPED_BASES["eigenface-classic"]),
}
# By the bytes that a kind's `export` begins with. Galleries store them, so each keeps its meaning for good.
RESTORERS: dict[bytes, Callable[[bytes, Path | None], Encoder]] = {
    b"PK": _restore_basis,
    b"{": _restore_onnx,
}
