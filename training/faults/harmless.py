"""What other cameras, studios and people do to a photo without spoiling it."""

import zlib
from collections.abc import Callable

import cv2
import numpy as np

from passframe.common.arrays import Pixels
from passframe.common.crop import CropOptions
from passframe.common.detection import Detection, Photo
from passframe.common.profiles import builtin_profile
from training.clean import DETECTOR, CleanPhoto
from training.faults.canvas import (
    LEVELS,
    Rng,
    along,
    before_wall,
    blended,
    face_axes,
    in_photo,
    length,
    noisy,
    person_matte,
    ramp,
    saturated,
    saved,
    scaled,
    shaded,
    to_pixels,
    toned,
)

_PALE_WALLS = ((236, 228, 208), (200, 216, 232), (188, 188, 190), (232, 232, 232))


def _other_exposure(pixels: Pixels, detection: Detection, rng: Rng) -> Pixels:
    return toned(pixels, 255 * (LEVELS / 255) ** rng.uniform(0.88, 1.1) * rng.uniform(0.88, 1.12))


def _other_colours(pixels: Pixels, detection: Detection, rng: Rng) -> Pixels:
    balance = 1 + rng.uniform(-0.05, 0.05) * np.array([1, 0, -1]) + rng.uniform(-0.015, 0.015, 3)
    return toned(saturated(pixels, rng.uniform(0.9, 1.35)), LEVELS * balance)


def _other_contrast(pixels: Pixels, detection: Detection, rng: Rng) -> Pixels:
    return toned(pixels, 128 + (LEVELS - 128) * rng.uniform(0.85, 1.2))


def _sensor_noise(pixels: Pixels, detection: Detection, rng: Rng) -> Pixels:
    return noisy(pixels, rng, rng.uniform(3, 8))


def _usual_jpeg(pixels: Pixels, detection: Detection, rng: Rng) -> bytes:
    return saved(pixels, quality=int(rng.integers(50, 90)))


def _other_lens(pixels: Pixels, detection: Detection, rng: Rng) -> Pixels:
    """A little softer, or sharpened by the camera."""
    soft, amount = cv2.GaussianBlur(pixels, (0, 0), length(detection, 0.007)), rng.choice([1, -1])
    return cv2.addWeighted(soft, amount, pixels, 1 - amount, 0)


def _uneven_lamps(pixels: Pixels, detection: Detection, rng: Rng) -> Pixels:
    side = ramp(along(pixels, detection, rng.uniform(0, 360)), 2)
    return shaded(pixels, side * person_matte(pixels, detection) * rng.uniform(0.08, 0.16))


def _uneven_wall(pixels: Pixels, detection: Detection, rng: Rng) -> Pixels:
    """One lamp lights the wall, and its light falls away."""
    side = ramp(along(pixels, detection, rng.uniform(0, 360)), 4)
    return shaded(pixels, side * (1 - person_matte(pixels, detection)) * rng.uniform(0.05, 0.14))


def _white_wall(pixels: Pixels, detection: Detection, rng: Rng) -> Pixels:
    return blended(pixels, toned(pixels, LEVELS * 1.35), 1 - person_matte(pixels, detection))


def _pale_wall(pixels: Pixels, detection: Detection, rng: Rng) -> Pixels:
    return before_wall(pixels, detection, rng.choice(_PALE_WALLS))


def _patterned_clothes(pixels: Pixels, detection: Detection, rng: Rng) -> Pixels:
    x, y = face_axes(pixels, detection)
    cloth = person_matte(pixels, detection) * (y > 2) * (y + abs(x) > 3)
    stripes = np.sin(along(pixels, detection, rng.choice([0, 45, 90])) * rng.uniform(20, 60))
    return blended(pixels, rng.integers(0, 200, 3), cloth * ramp(stripes, 0.5))


def _freckles_and_moles(pixels: Pixels, detection: Detection, rng: Rng) -> Pixels:
    marks = np.zeros(pixels.shape[:2], np.float32)
    for count, radius, depth in ((80, 0.012, 0.2), (3, 0.03, 0.6)):
        for centre in in_photo(detection, rng.uniform((-0.8, 0.25), (0.8, 1.3), (count, 2))):
            cv2.circle(marks, centre.tolist(), round(length(detection, radius)), (depth,), -1)
    return blended(pixels, to_pixels(pixels * np.float32((0.35, 0.22, 0.15))), cv2.blur(marks, (2, 2)))


def _loose_hair(pixels: Pixels, detection: Detection, rng: Rng) -> Pixels:
    """Wisps and locks of the sitter's own hair, which leave the head and droop."""
    x, y = face_axes(pixels, detection)
    matte = person_matte(pixels, detection)
    rows, columns = np.nonzero((matte > 0.1) & (matte < 0.9) & (y < 0.5))
    hair = np.percentile(
        pixels[(matte == 1) & (y < -1.3) | (np.hypot(abs(x) - 0.5, y + 0.3) < 0.1)], 30, axis=0
    )
    cover, curl = np.zeros(pixels.shape[:2], np.uint8), rng.uniform(0.05, 0.4)
    for root in rng.choice(len(rows), rng.integers(2, 10)):
        start = complex(x[0, columns[root]], y[rows[root], 0])
        outward = np.exp(1j * (np.angle(start) + rng.normal(0, 0.6)))
        reach, droop = rng.uniform(0.35, 0.9), rng.uniform(0.5, 4)
        for _ in range(rng.integers(1, 11)):  # the strands of one lock
            turns = np.exp(1j * (rng.normal(0, curl, 16).cumsum() + rng.normal(0, 0.15)))
            steps = outward * turns + 1j * droop * np.linspace(0, 1, 16)
            path = 0.9 * start + (steps / abs(steps)).cumsum() * reach * rng.uniform(0.8, 1.5) / 16
            width = max(round(length(detection, rng.uniform(0.004, 0.017))), 1)
            points = in_photo(detection, np.column_stack([path.real, path.imag]))
            cv2.polylines(cover, [points], False, (int(rng.integers(90, 256)),), width, cv2.LINE_AA)
    return blended(pixels, hair, cv2.blur(cover, (2, 2)) / np.float32(255) * (1 - matte / 2))


def _own_crop(pixels: Pixels, detection: Detection, rng: Rng) -> bytes:
    """From a photo with as few pixels as the rules allow, so that the crop enlarges it."""
    small = scaled(pixels, rng.uniform(90, 105) / length(detection, 1))
    return DETECTOR.crop(small, CropOptions(builtin_profile("icao"), pad=True)).content


def _scanned_print(pixels: Pixels, detection: Detection, rng: Rng) -> bytes:
    """413×531, a little soft and grainy."""
    _, print_ = DETECTOR.cut(pixels, CropOptions(builtin_profile("icao"), pad=True))
    soft = cv2.GaussianBlur(cv2.resize(print_, (413, 531), interpolation=cv2.INTER_AREA), (0, 0), 0.6)
    return saved(noisy(soft, rng, 3), quality=int(rng.integers(75, 96)))


def _phone_file(pixels: Pixels, detection: Detection, rng: Rng) -> bytes:
    """About 12 megapixels."""
    large = scaled(pixels, rng.uniform(3000, 3600) / len(pixels), cv2.INTER_CUBIC)
    return saved(large, quality=int(rng.integers(75, 96)))


def _brighter_studio(pixels: Pixels, detection: Detection, rng: Rng) -> Pixels:
    """Lighter, warmer skin against a white wall, as portrait studios print it."""
    lifted = toned(pixels, 255 * (LEVELS / 255) ** rng.uniform(0.78, 0.9) * 1.04)
    return saturated(lifted, rng.uniform(1.2, 1.7))


def _darker_skin(pixels: Pixels, detection: Detection, rng: Rng) -> Pixels:
    """London has few very dark faces. The eyes keep their level, as they do in life."""
    x, y = face_axes(pixels, detection)
    skin = person_matte(pixels, detection) * ramp(np.hypot((abs(x) - 0.5) / 0.21, (y + 0.01) / 0.07) - 1, 0.3)
    level = pixels[np.hypot(abs(x) - 0.5, y - 0.45) < 0.15].mean()
    return shaded(pixels, skin * max(1 - rng.uniform(50, 70) / level, 0))


HARMLESS: dict[str, Callable[[Pixels, Detection, Rng], Photo]] = {
    "other exposure": _other_exposure,
    "other colours": _other_colours,
    "other contrast": _other_contrast,
    "sensor noise": _sensor_noise,
    "usual JPEG": _usual_jpeg,
    "other lens": _other_lens,
    "uneven lamps": _uneven_lamps,
    "white wall": _white_wall,
    "pale wall": _pale_wall,
    "patterned clothes": _patterned_clothes,
    "freckles and moles": _freckles_and_moles,
    "loose hair": _loose_hair,
    "own crop": _own_crop,
    "scanned print": _scanned_print,
    "phone file": _phone_file,
    "darker skin": _darker_skin,
    "brighter studio": _brighter_studio,
    "uneven wall": _uneven_wall,
}


def apply_harmless(way: str, photo: CleanPhoto) -> Photo:
    rng = np.random.default_rng(zlib.crc32(f"{way}/{photo.sample.person}".encode()))
    return HARMLESS[way](photo.pixels, photo.detection, rng)
