"""Encodes with an ONNX embedding model, fed as its descriptor says."""

import hashlib
import os
from types import ModuleType
from typing import Annotated, Literal, TypeAlias

import msgspec
import numpy as np

from passframe.common.arrays import Floats, Pixels
from passframe.common.errors import BadInputError
from passframe.common.geometry import Transform
from passframe.services.matcher.calibration import Calibration
from passframe.services.matcher.portrait import EYES, MESH_POINTS, Portrait

_Place: TypeAlias = tuple[float, float]
_Side: TypeAlias = Annotated[int, msgspec.Meta(ge=8, le=1024)]
_MeshIndex: TypeAlias = Annotated[int, msgspec.Meta(ge=0, lt=MESH_POINTS)]


class Feed(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """How a model wants its picture. Places are pixels of that picture."""

    size: tuple[_Side, _Side]  # width and height
    eyes: tuple[_Place, _Place]  # the image-left eye first
    mean: float | tuple[float, float, float]  # the input is (0 to 255 - mean) / divisor
    # Checked below: a msgspec constraint in a union with a tuple crashes the garbage collector.
    divisor: float | tuple[float, float, float]
    # A mesh point and its place. If any are given, they are fitted instead of the eyes when there is a mesh.
    points: tuple[tuple[_MeshIndex, float, float], ...] = ()
    channels: Literal["RGB", "BGR", "grey"] = "RGB"
    layout: Literal["NCHW", "NHWC"] = "NCHW"
    unit_length: bool = True  # right for a model that is compared by cosine
    mirror: bool = False  # also embed the mirror image, and take the mean: steadier, at twice the time

    def __post_init__(self) -> None:
        if not np.min(self.divisor) > 0:
            raise ValueError("`divisor` must be above 0")
        if self.eyes[0][0] >= self.eyes[1][0]:
            raise ValueError("`eyes` must list the eye on the picture's left first")
        if self.points and len({index for index, *_ in self.points}) < 2:
            raise ValueError("`points` needs at least two mesh points")

    def picture(self, portrait: Portrait) -> Pixels:
        if self.points and portrait.mesh is not None:
            indices = [index for index, *_ in self.points]
            placing = Transform.fitting(portrait.mesh[indices], [place for _, *place in self.points])
        else:
            placing = Transform.fitting([EYES.image_left, EYES.image_right], self.eyes)
        view = portrait.grey if self.channels == "grey" else portrait.colour
        pixels = np.atleast_3d(view.warp(placing, self.size).pixels)
        return pixels[..., ::-1] if self.channels == "BGR" else pixels

    def fingerprint(self, model_sha256: str) -> str:
        # Listed by hand, so that a field added later leaves old fingerprints as they are.
        parts = self.size, self.eyes, self.mean, self.divisor, self.points, self.channels, self.layout
        later = ("mirror",) if self.mirror else ()
        settings = msgspec.json.encode(("onnx-1", model_sha256, *parts, self.unit_length, *later))
        return hashlib.sha256(settings).hexdigest()


class Recipe(msgspec.Struct, frozen=True):
    """What a gallery keeps of an ONNX encoder. The model itself stays outside."""

    name: str
    path: str | None  # of the user's model; None for `resnet`
    sha256: str  # of the file that the model came from
    feed: Feed
    calibration: Calibration

    @property
    def fingerprint(self) -> str:
        return self.feed.fingerprint(self.sha256)


class OnnxEncoder:
    def __init__(self, recipe: Recipe, model: bytes) -> None:
        self.name, self.fingerprint, self.calibration = recipe.name, recipe.fingerprint, recipe.calibration
        self.recipe = recipe
        runtime = _runtime()
        options = runtime.SessionOptions()
        options.intra_op_num_threads = 1  # workers already fill the cores
        options.log_severity_level = 4  # its errors are raised as well
        width, height = recipe.feed.size
        try:
            self._session = runtime.InferenceSession(model, options, ["CPUExecutionProvider"])
            self._input = self._session.get_inputs()[0].name
            blank = np.zeros((height, width, 1 if recipe.feed.channels == "grey" else 3), np.uint8)
            self.dimension = len(self.embed(blank))
        except Exception as error:  # ONNX Runtime's errors share no narrower base
            cause = f"The model cannot be run as described: {' '.join(str(error).split())}"
            remedy = (
                "It must be one file with one float32 input, of the descriptor's size, channels and layout."
            )
            raise BadInputError("BAD_MODEL", cause, remedy) from error

    def encode(self, portrait: Portrait) -> Floats:
        feed = self.recipe.feed
        picture = feed.picture(portrait)
        template = self.embed(picture)
        if feed.mirror:
            template = (template + self.embed(picture[:, ::-1])) / 2
        return template / np.linalg.norm(template) if feed.unit_length else template

    def embed(self, picture: Pixels) -> Floats:
        """The model's first output, for a picture that is already aligned."""
        feed = self.recipe.feed
        planes = picture.transpose(2, 0, 1).astype(np.float32, order="C")
        planes -= np.array(feed.mean, np.float32).reshape(-1, 1, 1)
        planes /= np.array(feed.divisor, np.float32).reshape(-1, 1, 1)
        batch = (planes if feed.layout == "NCHW" else planes.transpose(1, 2, 0))[None]
        return np.asarray(self._session.run(None, {self._input: batch})[0], np.float32).ravel()

    def export(self) -> bytes:
        return msgspec.json.encode(self.recipe)


def _runtime() -> ModuleType:
    """ONNX Runtime reports to its maker from the moment of its import, unless this variable is set."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    runtime: ModuleType = onnxruntime
    runtime.disable_telemetry_events()  # in case the calling program imported it first
    return runtime
