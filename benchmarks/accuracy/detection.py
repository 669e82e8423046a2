"""How often a face is found, how near the eyes lie to the marked pupils, and the awkward framings."""

from collections.abc import Callable, Iterator

import cv2
import numpy as np

from passframe.common.arrays import Floats, Pixels
from passframe.common.detection import Detection, Photo
from passframe.common.face import Eyes
from passframe.common.geometry import Point, Transform
from passframe.common.photo import decode
from training.clean import DETECTOR, clean_photos
from training.datasets import Sample, samples

SETS = (
    "london", "pointing04", "genki4k", "lfw_pairs", "lfw_mtfl", "orl", "us_congress", "fairface_200",
    "debruine_cc0",
)  # fmt: skip


def detect(photo: Photo) -> Detection:
    return DETECTOR.detect(photo)


def eye_error(eyes: Eyes | None, pupils: Floats) -> float:
    """The worse eye's distance from its marked pupil, in eye distances."""
    if eyes is None:
        return np.inf
    gaps = np.array([eyes.image_left, eyes.image_right]) - pupils
    return float(np.hypot(*gaps.T).max() / np.hypot(*(pupils[0] - pupils[1])))


def london_fronts() -> Iterator[tuple[Photo, Floats]]:
    for sample in samples("london", view="front"):
        if sample.labels["template"]:
            yield sample.read(), sample.marked_points()[:2]


def jittered_lfw(chosen: list[Sample]) -> Iterator[tuple[Photo, Floats]]:
    """LFW's faces are centred, so each is turned up to 15°, scaled up to 20 % and moved up to 25 px."""
    rng = np.random.default_rng(0)
    for sample in chosen:
        pupils = np.array(
            [[float(sample.labels[f"{eye}_eye_{xy}"]) for xy in "xy"] for eye in ("right", "left")]
        )
        centre = Point(*(125 + rng.uniform(-25, 25, 2)))
        jitter = Transform.placing(Point(125, 125), centre, rng.uniform(0.8, 1.2), rng.uniform(-15, 15))
        yield decode(sample.read())[1].warp(jitter, (250, 250)).pixels, jitter.points(pupils)


def _turned(pixels: Pixels, degrees: float) -> Pixels:
    middle = Point(pixels.shape[1] / 2, pixels.shape[0] / 2)
    return decode(pixels)[1].warp(Transform.placing(middle, middle, 1, degrees), pixels.shape[1::-1]).pixels


def _with_second(pixels: Pixels, other: Pixels) -> Pixels:
    small = cv2.resize(other, None, fx=0.25, fy=0.25, interpolation=cv2.INTER_AREA)[10:130, 35:135]
    both = pixels.copy()
    both[40:160, 30:130] = small
    return both


def _framings() -> Iterator[tuple[str, list[bool]]]:
    photos = [photo.pixels for photo in clean_photos("development")]

    def rolled(change: Callable[[Pixels], Pixels], roll: float) -> list[bool]:
        faces = (detect(np.ascontiguousarray(change(pixels))).face for pixels in photos)
        return [bool(face and abs((face.pose.roll - roll + 180) % 360 - 180) < 8) for face in faces]

    for degrees in (23, -23, 45, 90, 180, -90):
        yield f"turned {degrees}°", rolled(lambda pixels, by=degrees: _turned(pixels, by), degrees)
    yield "face fills the frame", rolled(lambda pixels: pixels[220:500, 220:455], 0)
    wide = ((1200, 1125), (500, 3825), (0, 0))
    yield "face 5 % of the width", rolled(lambda pixels: np.pad(pixels, wide, constant_values=200), 0)
    pairs = zip(photos, photos[1:] + photos[:1], strict=True)
    yield "second face, a quarter the size", [len(detect(_with_second(*pair)).rivals) == 1 for pair in pairs]
    yield "no second face where there is none", [not detect(pixels).rivals for pixels in photos]


def _row(name: str, hits: list[bool]) -> None:
    print(f"| {name} | {sum(hits)} of {len(hits)} | {100 * np.mean(hits):.1f} % |", flush=True)


def main() -> None:
    print("| Measure | Count | Share |\n|---|---|---|")
    for name, cases in (("London", london_fronts()), ("lfw_mtfl", jittered_lfw(samples("lfw_mtfl")))):
        faces = ((detect(photo).face, pupils) for photo, pupils in cases)
        _row(
            f"Eyes within 0.1, {name}",
            [eye_error(face and face.eyes, pupils) <= 0.1 for face, pupils in faces],
        )
    for name in SETS:
        _row(f"Face found, {name}", [detect(sample.read()).face is not None for sample in samples(name)])
    for name, hits in _framings():
        _row(f"London, {name}", hits)


if __name__ == "__main__":
    main()
