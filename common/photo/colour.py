"""Brings a picture to sRGB, in whichever way its file states its colours."""

import io
import re
from functools import cache, lru_cache
from typing import NamedTuple

import cv2
import numpy as np
from PIL import ExifTags, Image, ImageCms

from passframe.common.arrays import Floats, Pixels
from passframe.common.errors import BadInputError

_Primaries = tuple[float, float, float, float, float, float]  # x and y of red, green and blue


class RgbSpace(NamedTuple):
    """A colour space that a file names by a code. Its white is D65."""

    primaries: _Primaries
    gamma: float | None = None  # absent: sRGB's own curve


_SRGB = RgbSpace((0.64, 0.33, 0.30, 0.60, 0.15, 0.06))
_ADOBE_RGB = RgbSpace((0.64, 0.33, 0.21, 0.71, 0.15, 0.06), 563 / 256)
_D65 = np.array([0.95046, 1, 1.08906])
# The code points of ITU-T H.273, which HEIC, AVIF and PNG share. Viewers show the rest much as sRGB.
_PRIMARIES = {9: (0.708, 0.292, 0.170, 0.797, 0.131, 0.046), 12: (0.680, 0.320, 0.265, 0.690, 0.150, 0.060)}
_GAMMAS = {4: 2.2, 5: 2.8, 8: 1.0}
_HDR_CURVES = {16: "PQ", 18: "HLG"}
# Pillow does not report these boxes and chunks. Each is sought only before the marker of the pixel data.
_CODE_POINTS = {"AVIF": (rb"colrnclx\0(.)\0(.)", b"mdat"), "PNG": (rb"\0\0\0\x04cICP(.)(.)", b"IDAT")}
_JP2_PROFILE = (rb"(.{4})colr[\2\3]..", b"jp2c")
_UNCALIBRATED, _ADOBE_INDEX = 0xFFFF, "R03"  # how the camera standard DCF marks Adobe RGB in EXIF
_LINEAR_STEPS = 2**16 - 1


def stated_colours(image: Image.Image, exif: Image.Exif, content: bytes) -> bytes | RgbSpace:
    """An ICC profile, or else the space that the file names."""
    primaries, curve = _code_points(image, content)
    if curve in _HDR_CURVES:
        # There is no one right way to fit it into sRGB, and the choice would decide the checks of light.
        cause = f"The photo is HDR ({_HDR_CURVES[curve]}), which has no fixed look on paper or on a chip."
        raise BadInputError("UNREADABLE_IMAGE", cause, "Export it as a JPEG, or retake it with HDR off.")
    if profile := image.info.get("icc_profile") or _jp2_profile(image, content):
        return bytes(profile)
    if _marked_adobe_rgb(exif):
        return _ADOBE_RGB
    return RgbSpace(_PRIMARIES.get(primaries, _SRGB.primaries), _GAMMAS.get(curve))


def srgb_pixels(image: Image.Image, colours: bytes | RgbSpace) -> Pixels:
    if isinstance(colours, bytes) and (to_srgb := _icc_transform(colours, image.mode)):
        image = to_srgb.apply(image)
    pixels = np.asarray(image if image.mode == "RGB" else image.convert("RGB"))
    if isinstance(colours, bytes) or colours == _SRGB:
        return pixels
    linear = cv2.transform(cv2.LUT(pixels, _linear_light(colours.gamma)), _matrix_to_srgb(colours.primaries))
    converted: Pixels = _srgb_levels()[np.asarray(linear, np.uint16)]
    return converted


def _code_points(image: Image.Image, content: bytes) -> tuple[int, int]:
    """The primaries and the transfer curve; 0 where the file does not say."""
    if nclx := image.info.get("nclx_profile"):
        return nclx["color_primaries"], nclx["transfer_characteristics"]
    if image.format in _CODE_POINTS and (found := _in_header(content, *_CODE_POINTS[image.format])):
        return ord(found[1]), ord(found[2])
    return 0, 0


def _jp2_profile(image: Image.Image, content: bytes) -> bytes | None:
    box = _in_header(content, *_JP2_PROFILE) if image.format == "JPEG2000" else None
    return content[box.end() : box.start() + int.from_bytes(box[1])] if box else None


def _in_header(content: bytes, pattern: bytes, data_marker: bytes) -> re.Match[bytes] | None:
    return re.compile(pattern, re.S).search(content, 0, content.find(data_marker))


def _marked_adobe_rgb(exif: Image.Exif) -> bool:
    camera = exif.get_ifd(ExifTags.IFD.Exif)
    if camera.get(ExifTags.Base.ColorSpace) != _UNCALIBRATED or ExifTags.IFD.Interop not in camera:
        return False
    return bool(exif.get_ifd(ExifTags.IFD.Interop).get(ExifTags.Interop.InteropIndex) == _ADOBE_INDEX)


@lru_cache(maxsize=8)
def _icc_transform(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform | None:
    """None where the profile is damaged or is for other channels: viewers then assume sRGB too."""
    try:
        return ImageCms.buildTransform(io.BytesIO(profile), ImageCms.createProfile("sRGB"), mode, "RGB")
    except ImageCms.PyCMSError:
        return None


def _linear_light(gamma: float | None) -> np.ndarray:
    """The light that each of the 256 levels stands for, in 16 bits."""
    level = np.arange(256) / 255
    light = (
        level**gamma if gamma else np.where(level <= 0.04045, level / 12.92, ((level + 0.055) / 1.055) ** 2.4)
    )
    return np.asarray(np.rint(light * _LINEAR_STEPS), np.uint16)


@cache
def _srgb_levels() -> Pixels:
    """The nearest sRGB level to each 16-bit amount of light."""
    levels = np.interp(np.arange(_LINEAR_STEPS + 1), _linear_light(None), np.arange(256))
    return np.rint(levels).astype(np.uint8)


def _matrix_to_srgb(primaries: _Primaries) -> Floats:
    return np.linalg.solve(_matrix_to_xyz(_SRGB.primaries), _matrix_to_xyz(primaries))


def _matrix_to_xyz(primaries: _Primaries) -> Floats:
    x, y = np.reshape(primaries, (3, 2)).T
    columns = np.array([x, y, 1 - x - y])
    scaled: Floats = columns * np.linalg.solve(columns, _D65)
    return scaled
