"""Decodes a photo to upright, square sRGB pixels, at no more resolution than is asked for."""

import math
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

import cv2
import numpy as np
from PIL import ExifTags, Image, UnidentifiedImageError

from passframe.common.arrays import Pixels
from passframe.common.detection import Photo, Source
from passframe.common.errors import BadInputError, ExhaustedError
from passframe.common.geometry import Transform
from passframe.common.photo.colour import srgb_pixels, stated_colours
from passframe.common.photo.headers import JPEG_START, is_pdf, not_an_image, open_image
from passframe.common.photo.limits import MAX_PIXELS, check_byte_count, check_pixel_count, too_many_pixels
from passframe.common.view import View
from passframe.common.workers.limits import decoding_limit

# What Pillow, libheif and PDFium raise for damaged files.
_DAMAGE = (OSError, ValueError, SyntaxError, EOFError, RuntimeError, ArithmeticError, TypeError, LookupError)
# For each EXIF orientation: swap the axes, then reverse the rows, then reverse the columns.
_ORIENTATIONS = {
    2: (False, False, True),
    3: (False, True, True),
    4: (False, True, False),
    5: (True, False, False),
    6: (True, False, True),
    7: (True, True, True),
    8: (True, True, False),
}
_AS_STORED = (False, False, False)
_JPEG_END = b"\xff\xd9"
# Two stated resolutions count as unequal from 1 % apart. Past 2:1, a fax's ratio, one of them is a slip.
_LEAST_STRETCH, _MOST_STRETCH = 1.01, 2.1
_CUT_OUT_SHARE = 0.05  # transparent; rounded corners take under 2 %, and a portrait's wall over 20 %
_BAND_ROWS = 512  # a multiple of every factor that can matter to memory


def decode(photo: Photo, long_side: float | None = None) -> tuple[Source, View]:
    """Decode, shrinking by the largest power of two that leaves `long_side` pixels."""
    if not isinstance(photo, bytes):
        return _from_array(photo)
    check_byte_count(len(photo))
    with decoding_limit(len(photo)), _clear_errors(photo):
        return _from_pdf(photo, long_side) if is_pdf(photo) else _from_file(photo, long_side)


def _from_array(pixels: Pixels) -> tuple[Source, View]:
    if not (
        isinstance(pixels, np.ndarray)
        and pixels.dtype == np.uint8
        and pixels.shape[2:] == (3,)
        and pixels.size
    ):
        cause = "A photo must be a path, bytes, or a uint8 array of shape (height, width, 3)."
        raise BadInputError("UNREADABLE_IMAGE", cause, "Convert it to 8-bit RGB.")
    height, width = pixels.shape[:2]
    check_pixel_count(width, height)
    return Source(width, height, "RAW", 0), View(np.ascontiguousarray(pixels), Transform())


def _from_pdf(content: bytes, long_side: float | None) -> tuple[Source, View]:
    from passframe.common.photo.pdf import picture_page  # PDFium loads only for a PDF

    with picture_page(content) as page:
        jpeg = page.jpeg()
        header = open_image(jpeg) if jpeg else None
        source = Source(*page.size, "PDF", len(content), _quantisation(header), dpi=page.dpi)
        # A JPEG shrinks as it decodes, several times faster than its page renders.
        if not (jpeg and header and _shows_as_stored(header) and page.shows_picture_alone()):
            factor = _shrinking(page.size, long_side)
            if jpeg and header and _lacks_end_marker(jpeg):  # PDFium would make up what is missing
                _with_end_marker(jpeg, _shrinking(header.size, long_side))
            return source, View(page.render(factor), Transform.scaling(1 / factor))
    return source, _from_file(jpeg, long_side)[1]


def _from_file(content: bytes, long_side: float | None) -> tuple[Source, View]:
    image = open_image(content)
    factor = _shrinking(image.size, long_side)
    if _lacks_end_marker(content):
        image = open_image(_with_end_marker(content, factor))
    if image.format == "TIFF":
        image.load()  # Pillow turns a TIFF upright as it loads
    exif, dpi = _exif(image), _dpi(image)
    colours = stated_colours(image, exif, content)
    source = Source(*image.size, str(image.format), len(content), _quantisation(image), dpi=min(dpi))
    flat, transparent = _flattened(image, factor)
    source = replace(source, cut_out=transparent >= _CUT_OUT_SHARE)
    source, pixels = _squared(source, srgb_pixels(flat, colours), dpi)
    return _upright(source, pixels, factor, _orientation(exif))


def _shrinking(size: tuple[int, int], long_side: float | None) -> int:
    factor = 2 if math.prod(size) > MAX_PIXELS else 1
    while long_side and max(size) >= 2 * factor * long_side and min(size) >= 2 * factor:
        factor *= 2
    return factor


def _lacks_end_marker(content: bytes) -> bool:
    """Sought after the last scan's start, since a thumbnail has a marker of its own."""
    if not content.startswith(JPEG_START) or content.endswith(_JPEG_END):
        return False
    return content.rfind(_JPEG_END) < content.rfind(b"\xff\xda\0")


def _with_end_marker(jpeg: bytes, factor: int) -> bytes:
    """Given a marker, libjpeg would make up missing pixels. If none is missing, more data changes nothing."""
    ended, lengthened = jpeg + _JPEG_END, jpeg + bytes(range(1, 255)) + _JPEG_END
    one, other = (_flattened(open_image(content), factor)[0].tobytes() for content in (ended, lengthened))
    if one != other:
        raise ValueError("its pixels end early")
    return ended


def _flattened(image: Image.Image, factor: int) -> tuple[Image.Image, float]:
    """Shrunk, in 8 bits, and as it would print on white paper; and the share of it that was transparent."""
    if image.mode == "F" or (image.mode, image.format) == ("I", "TIFF"):
        cause = "The image has signed, 32-bit or floating-point samples, so its white is unknown."
        raise BadInputError("UNREADABLE_IMAGE", cause, "Save it with 8 or 16 bits a sample.")
    width, height = image.size
    if drafted := image.draft(None, (max(width // factor, 1), max(height // factor, 1))):
        factor //= round(width / drafted[1][2])  # a JPEG does up to 1:8 of the shrinking as it decodes
    if image.mode in ("RGB", "L", "CMYK") and not image.has_transparency_data:
        return (image.reduce(factor) if factor > 1 else image), 0.0
    paper = Image.new("RGB", (math.ceil(image.width / factor), math.ceil(image.height / factor)), "white")
    clear, rows = 0, max(_BAND_ROWS, factor)
    for top in range(0, image.height, rows):  # converting the whole would take three times its memory
        band = image.crop((0, top, image.width, min(top + rows, image.height)))
        if band.mode.startswith("I"):  # 16-bit grey, which convert() would clip to white
            band = Image.fromarray((np.asarray(band) >> 8).astype(np.uint8))
        band = band.convert("RGBA").reduce(factor)
        paper.paste(band, (0, top // factor), band)
        clear += sum(band.getchannel("A").histogram()[:128])
    is_grey = Image.getmodebase(image.mode) == "L"  # its profile will be a grey one
    return (paper.convert("L") if is_grey else paper), clear / (paper.width * paper.height)


def _squared(source: Source, pixels: Pixels, dpi: tuple[float, float]) -> tuple[Source, Pixels]:
    """Where a scanner sampled one axis more finely, shrink that axis to match the other."""
    if not _stretched(dpi):
        return source, pixels
    across, down = (min(dpi) / axis for axis in dpi)
    if min(pixels.shape[:2]) > 1:  # a side of one pixel would vanish
        pixels = cv2.resize(pixels, None, fx=across, fy=down, interpolation=cv2.INTER_LANCZOS4)
    width, height = max(round(source.width * across), 1), max(round(source.height * down), 1)
    return replace(source, width=width, height=height), pixels


def _upright(
    source: Source, pixels: Pixels, factor: int, turns: tuple[bool, bool, bool]
) -> tuple[Source, View]:
    swap, flip_rows, flip_columns = turns
    if swap:
        source, pixels = replace(source, width=source.height, height=source.width), pixels.swapaxes(0, 1)
    pixels = pixels[:: -1 if flip_rows else 1, :: -1 if flip_columns else 1]
    # Shrinking rounds the size up; a flip moves that part-filled pixel to the leading edge.
    lead_across = (pixels.shape[1] - source.width / factor) * flip_columns
    lead_down = (pixels.shape[0] - source.height / factor) * flip_rows
    transform = Transform.scaling(1 / factor).then(Transform(1, complex(lead_across, lead_down)))
    return source, View(np.ascontiguousarray(pixels), transform)


def _exif(image: Image.Image) -> Image.Exif:
    try:
        return image.getexif()
    except SyntaxError:  # damaged EXIF, which viewers ignore too
        return Image.Exif()


def _orientation(exif: Image.Exif) -> tuple[bool, bool, bool]:
    return _ORIENTATIONS.get(exif.get(ExifTags.Base.Orientation, 1), _AS_STORED)


def _dpi(image: Image.Image) -> tuple[float, float]:
    """Across and down, as stored; zeros where the file states none that can be true."""
    across, down = map(float, image.info.get("dpi", (0, 0)))
    return (across, down) if 1 < across < 1e5 and 1 < down < 1e5 else (0.0, 0.0)


def _stretched(dpi: tuple[float, float]) -> bool:
    return _LEAST_STRETCH * min(dpi) < max(dpi) < _MOST_STRETCH * min(dpi)


def _shows_as_stored(image: Image.Image) -> bool:
    return _orientation(_exif(image)) == _AS_STORED and not _stretched(_dpi(image))


def _quantisation(image: Image.Image | None) -> tuple[int, ...]:
    return tuple(getattr(image, "quantization", {}).get(0, ()))


@contextmanager
def _clear_errors(content: bytes) -> Iterator[None]:
    try:
        yield
    except Image.DecompressionBombError as error:
        raise too_many_pixels("The image declares too many pixels") from error
    except UnidentifiedImageError as error:
        raise not_an_image(content) from error
    except (*_DAMAGE, struct.error) as error:
        kind = "PDF" if is_pdf(content) else "image"
        cause = f"The {kind} is damaged or cut short: {str(error).strip().rstrip('.')}."
        raise BadInputError("UNREADABLE_IMAGE", cause, "Save or send the photo again.") from error
    except MemoryError as error:
        cause = "There is not enough memory to decode this image."
        raise ExhaustedError("OUT_OF_MEMORY", cause, "Scale the photo down.") from error
