"""Davis King's public-domain ResNet from dlib, converted to ONNX once."""

import contextlib
import hashlib
from pathlib import Path

import msgspec

from passframe.common.model_files import Model, model_folder, read_model, save_model
from passframe.services.matcher.calibration import Calibration
from passframe.services.matcher.encoders.onnx_model import Feed, OnnxEncoder, Recipe

CALIBRATION_FILE = Path(__file__).parent.parent / "data" / "resnet.json"

# The eye corners and the base of the nose: their median places in dlib's own crops of 219 training faces.
_FEED = Feed(
    size=(150, 150),
    eyes=((46.6, 45.4), (99.9, 45.8)),
    points=((33, 34.7, 44.8), (133, 58.5, 46.0), (362, 88.1, 46.3), (263, 111.7, 45.2), (2, 72.9, 85.8)),
    mean=(122.782, 117.001, 104.298),
    divisor=256.0,
    # Among 10,000 faces, these two cut the LFW pairs that fell outside the review band from 28 to 23 %.
    unit_length=True,
    mirror=True,
)


def load(model_dir: Path | None) -> OnnxEncoder:
    calibration = msgspec.json.decode(CALIBRATION_FILE.read_bytes(), type=Calibration)
    return restore(Recipe("resnet", None, Model.RESNET.sha256, _FEED, calibration), model_dir)


def restore(recipe: Recipe, model_dir: Path | None) -> OnnxEncoder:
    return OnnxEncoder(recipe, onnx_model(model_dir))


def onnx_model(model_dir: Path | None) -> bytes:
    """Fetched and converted first, unless the folder holds it."""
    folder = model_folder(model_dir)
    for path in folder.glob("dlib-resnet-*.onnx"):
        with contextlib.suppress(OSError):
            model = path.read_bytes()
            if path.name == _converted_name(model):
                return model
    original = read_model(Model.RESNET, folder)
    from passframe.services.matcher.encoders.dlib_network import to_onnx  # slow to import

    model = to_onnx(original)
    with contextlib.suppress(OSError):  # in a read-only folder, each start converts again
        save_model(folder / _converted_name(model), model)
    return model


def _converted_name(model: bytes) -> str:
    """It carries the content's hash, by which damage shows."""
    return f"dlib-resnet-{hashlib.sha256(model).hexdigest()[:16]}.onnx"
