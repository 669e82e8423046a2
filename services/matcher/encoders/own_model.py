"""A user's ONNX model: its descriptor, and the calibration that is kept beside it."""

import hashlib
from pathlib import Path

import msgspec

from passframe.common.errors import BadInputError, SetupError
from passframe.common.model_files import MODEL_DIR_VARIABLE, model_folder
from passframe.services.matcher.calibration import Calibration
from passframe.services.matcher.encoders.onnx_model import Feed, OnnxEncoder, Recipe


class _Descriptor(msgspec.Struct, forbid_unknown_fields=True):
    model: str  # relative to the descriptor
    input: Feed


def load(descriptor: Path) -> OnnxEncoder:
    try:
        described = msgspec.toml.decode(descriptor.read_bytes(), type=_Descriptor)
        path = (descriptor.parent / described.model).resolve()
        model = path.read_bytes()
    except (ValueError, OSError) as error:
        cause = f"The descriptor {descriptor} cannot be used: {error}."
        remedy = f"It takes `model`, and an `[input]` table with {', '.join(Feed.__struct_fields__)}."
        raise BadInputError("BAD_DESCRIPTOR", cause, remedy) from error
    recipe = Recipe(descriptor.stem, str(path), _sha256(model), described.input, Calibration())
    return _encoder(recipe, path, model)


def restore(recipe: Recipe, first_place: Path, model_dir: Path | None) -> OnnxEncoder:
    """With the model from where it was, or else from the model folder."""
    folder = model_folder(model_dir)
    for path in (first_place, folder / first_place.name):
        if path.is_file() and _sha256(model := path.read_bytes()) == recipe.sha256:
            return _encoder(recipe, path, model)
    cause = f"The gallery's model {first_place} is missing or has changed."
    remedy = f"Put it back, or copy it to {folder} ({MODEL_DIR_VARIABLE})."
    raise SetupError("MODELS_UNAVAILABLE", cause, remedy)


def save_calibration(recipe: Recipe, calibration: Calibration) -> Path:
    path = _calibration_file(recipe, Path(str(recipe.path)))
    path.write_bytes(msgspec.json.encode(calibration))
    return path


def _encoder(recipe: Recipe, path: Path, model: bytes) -> OnnxEncoder:
    if (file := _calibration_file(recipe, path)).is_file():
        try:
            calibration = msgspec.json.decode(file.read_bytes(), type=Calibration)
        except msgspec.DecodeError as error:
            remedy = "Delete it, and run `passframe basis calibrate` again."
            raise BadInputError("BAD_CALIBRATION", f"{file} is damaged: {error}.", remedy) from error
        recipe = msgspec.structs.replace(recipe, calibration=calibration)
    return OnnxEncoder(recipe, model)


def _calibration_file(recipe: Recipe, model: Path) -> Path:
    """Named by the fingerprint, so that it lapses when the model or its feed changes."""
    return model.with_name(f"{model.stem}-{recipe.fingerprint[:12]}.calibration.json")


def _sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
