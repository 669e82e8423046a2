"""How large and how costly a photo may be. All is judged from its header, before any decoding."""

import math
import re
import struct

from PIL import Image, ImageFile, JpegImagePlugin

from passframe.common.errors import BadInputError

MAX_BYTES = 50_000_000
MAX_PIXELS = 120_000_000
_MAX_SIDE = 32_000  # OpenCV cannot resample a picture of 32,767 pixels a side
_MAX_JPEG_PIXELS = 210_000_000  # holds a phone's 200 MP, since a JPEG decodes at a reduced scale

# The limits below keep one decoding to a few seconds and under 1 GB.
# These decoders were seen to take 16, 9, 7.5 and 17 bytes a pixel. A4 at 600 dpi is 34.8 million pixels.
_MAX_CODEC_PIXELS = {"WEBP": 40_000_000, "AVIF": 70_000_000, "HEIF": 100_000_000, "JPEG2000": 35_000_000}
_MAX_PROGRESSIVE_SAMPLES = 360_000_000  # libjpeg holds them all, in two bytes each
_MAX_JPEG2000_TILES = 4096
_MAX_CODE_BLOCKS = 400_000  # the largest picture has 120,000 of the smallest usual size, 32×32
_MAX_JPEG_SCANS = 32  # encoders write about 10, and each is a pass over the whole picture
_SMALL_PIXELS = 2_000_000  # so few cost little, however they are coded
_MAX_PIXELS_PER_BYTE = 5000  # a passport print on a blank page, coarsely compressed, comes to about 1,000

_CODESTREAM = b"\xff\x4f\xff\x51"
_SIZES = struct.Struct(">8x8IH")  # the picture's end and origin, a tile's size and origin, the components
# A COD segment up to its levels and code block size; a COC segment, which overrides it for one component.
_CODING_STYLE = re.compile(rb"\xff(?:\x52\0.(.).{4}|\x53\0..(.))([\0-\x20])([\0-\x08])([\0-\x08])..", re.S)


def check_byte_count(count: int) -> None:
    if count > MAX_BYTES:
        cause = f"The file is {count:,} bytes; the limit is {MAX_BYTES // 10**6} MB."
        raise BadInputError("IMAGE_TOO_LARGE", cause, "Send a smaller file, such as a JPEG.")


def check_pixel_count(width: int, height: int, kind: str = "") -> None:
    if width * height > (_MAX_JPEG_PIXELS if kind == "JPEG" else MAX_PIXELS):
        raise too_many_pixels(f"The image is {width}×{height} pixels")
    if max(width, height) > _MAX_SIDE:
        cause = f"The image is {width}×{height} pixels; the limit is {_MAX_SIDE:,} pixels a side."
        raise BadInputError("IMAGE_TOO_LARGE", cause, "Crop the photo, or scale it down.")


def too_many_pixels(size: str) -> BadInputError:
    limits = f"{MAX_PIXELS // 10**6} megapixels, or {_MAX_JPEG_PIXELS // 10**6} for a JPEG"
    return BadInputError("IMAGE_TOO_LARGE", f"{size}; the limit is {limits}.", "Scale the photo down.")


def check_cost(image: ImageFile.ImageFile, content: bytes) -> None:
    """Refuse a file that is within the limits of size, yet would take minutes or gigabytes to decode."""
    pixels = image.width * image.height
    _require_at_most(_MAX_CODEC_PIXELS.get(str(image.format), pixels), pixels, f"pixels in {image.format}")
    if image.format == "JPEG2000":
        _check_codestream(content)
    if isinstance(image, JpegImagePlugin.JpegImageFile) and image.info.get("progressive"):
        _require_at_most(_MAX_JPEG_SCANS, _scan_count(content), "progressive scans")
        sampling = [across * down for _, across, down, _ in image.layer]
        _require_at_most(
            _MAX_PROGRESSIVE_SAMPLES, pixels * sum(sampling) // max(sampling), "progressive samples"
        )
    if any(tile.codec_name in Image.DECODERS for tile in image.tile):  # those are written in Python
        _require_at_most(_SMALL_PIXELS, pixels, "pixels in run-length BMP or an unusual PPM")
    if pixels > _SMALL_PIXELS:
        _require_at_most(_MAX_PIXELS_PER_BYTE, pixels // len(content), "pixels for each byte")


def _scan_count(jpeg: bytes) -> int:
    """Headers of scans, matched with their length and components, since a video may follow the picture."""
    return len(re.findall(rb"\xff\xda\0(?:\x08\x01|\x0a\x02|\x0c\x03|\x0e\x04)", jpeg))


def _check_codestream(content: bytes) -> None:
    """OpenJPEG sets up every tile and code block that the header describes, even with no data for them."""
    start = content.index(_CODESTREAM)
    width, height, _, _, tile_width, tile_height, _, _, components = _SIZES.unpack_from(content, start)
    tiles = math.ceil(width / tile_width) * math.ceil(height / tile_height)
    _require_at_most(_MAX_JPEG2000_TILES, tiles, "tiles")
    first_data = content.find(b"\xff\x93", start + _SIZES.size)
    for style in _CODING_STYLE.finditer(content, start, first_data if first_data > 0 else len(content)):
        flags, levels, across, down = b"".join(filter(None, style.groups()))
        block_area = 2 ** (across + down + 4)
        if flags & 1:  # precincts bound the blocks; the last byte gives those of the finest level
            finest = content[style.end() + levels]
            block_area = min(block_area, 2 ** max((finest & 15) + (finest >> 4) - 2, 0))
        _require_at_most(_MAX_CODE_BLOCKS, width * height * components // block_area, "code blocks")


def _require_at_most(limit: int, count: int, what: str) -> None:
    if count > limit:
        cause = f"The image would cost too much to decode: it has {count:,} {what}; the limit is {limit:,}."
        raise BadInputError("IMAGE_TOO_COSTLY", cause, "Save it again as an ordinary JPEG or PNG.")
