"""Opens an image file as far as its header, and says what a file is when it cannot be read."""

import io
import re

import pi_heif
from PIL import ExifTags, Image, ImageFile, JpegImagePlugin, PngImagePlugin, TiffImagePlugin

from passframe.common.errors import BadInputError
from passframe.common.photo.limits import check_byte_count, check_cost, check_pixel_count

JPEG_START = b"\xff\xd8\xff"
# Pillow reads many more formats, some through other programs. These are the ones that hold photos.
_FORMATS = ("JPEG", "PNG", "JPEG2000", "AVIF", "HEIF", "WEBP", "TIFF", "BMP", "GIF", "PPM")

_AS_JPEG = "Open it, export the photo as a JPEG, and send that."
_ITSELF = "Send the photo's own file."
_RAW = "a camera's raw file"
# Files that people send for a photo: how each starts, its name, and what to do. The first match counts.
_UNREAD_KINDS = (
    (rb"\xff\x0a|\0\0\0\x0cJXL ", "a JPEG XL image", _AS_JPEG),
    (rb"II\*\0.{4}CR|.{4}ftypcrx |FUJIFILMCCD-RAW|IIR[OS]|MMOR|IIU\0|FOVb|\0MRM", _RAW, _AS_JPEG),
    (rb"8BPS", "a Photoshop document", _AS_JPEG),
    (rb"gimp xcf", "a GIMP document", _AS_JPEG),
    (rb"II\xbc", "a JPEG XR image", _AS_JPEG),
    (rb"%!PS|\xc5\xd0\xd3\xc6", "a PostScript document", _AS_JPEG),
    (rb"\s*<.*<svg|\s*<svg", "an SVG drawing", _ITSELF),
    (rb"\s*(?i:<!doctype html|<html)", "a web page", "Save the picture itself, not the page that shows it."),
    (rb".{0,3}\s*data:\w+/", "a data URI", "Decode its base64 text, and send the bytes."),
    (rb".{0,3}\s*(?:/9j/|iVBORw0KGgo)", "an image as base64 text", "Decode the text, and send the bytes."),
    (rb"(?i:return-path|received|delivered-to|mime-version|from):", "an e-mail", _ITSELF),
    (rb"PK\x03\x04|\xd0\xcf\x11\xe0|\{\\rtf", "an office document or a ZIP archive", _ITSELF),
    (rb"Rar!|7z\xbc\xaf|\x1f\x8b", "an archive", _ITSELF),
    (rb".{4}ftyp(?:qt|iso|mp4|3g|M4V)|\x1a\x45\xdf\xa3|RIFF.{4}AVI ", "a video", "Send a still photo."),
)
_REDUCED_RESOLUTION = 1  # the bit of a TIFF's NewSubfileType that marks a thumbnail

pi_heif.register_heif_opener(thumbnails=False, depth_images=False, aux_images=False)
# An editor's history in XMP can pass Pillow's 1 MB for one chunk. Its limit on all text together stays.
PngImagePlugin.MAX_TEXT_CHUNK = max(PngImagePlugin.MAX_TEXT_CHUNK, 16 * 2**20)


def is_pdf(start: bytes) -> bool:
    return re.match(rb"(?:\xef\xbb\xbf)?\s*%PDF-", start) is not None


def starts_like_image(start: bytes) -> bool:
    """Whether a file's first bytes are those of a format that `decode` reads."""
    Image.init()
    return is_pdf(start) or any((accepts := Image.OPEN[kind][1]) and accepts(start) for kind in _FORMATS)


def open_image(content: bytes) -> ImageFile.ImageFile:
    """Read the header only, and hold it to the limits."""
    check_byte_count(len(content))
    file = io.BytesIO(content)
    # `Image.open` would refuse a 200 MP JPEG by a limit that is the whole process's to set.
    is_jpeg = content.startswith(JPEG_START)
    image = JpegImagePlugin.JpegImageFile(file) if is_jpeg else Image.open(file, formats=_FORMATS)
    if isinstance(image, TiffImagePlugin.TiffImageFile) and _is_raw(image, content):
        raise _unread(_RAW, _AS_JPEG)
    check_pixel_count(*image.size, str(image.format))
    image = _quick_16_bit_ppm(image, content)
    check_cost(image, content)
    return image


def _is_raw(image: TiffImagePlugin.TiffImageFile, content: bytes) -> bool:
    """Most raw formats are TIFFs whose first picture is only a preview."""
    tags = image.tag_v2
    is_preview = tags.get(ExifTags.Base.NewSubfileType, 0) & _REDUCED_RESOLUTION
    return bool(is_preview or ExifTags.Base.DNGVersion in tags or content[8:10] == b"CR")


def _quick_16_bit_ppm(image: ImageFile.ImageFile, content: bytes) -> ImageFile.ImageFile:
    """Scanners write these, and Pillow would scale each sample in Python. Its raw decoder does the same."""
    if content.startswith(b"P6") and image.tile[0].args == ("RGB", 65535):
        image.tile = [image.tile[0]._replace(codec_name="raw", args="RGB;16B")]
    return image


def unread_kind(start: bytes) -> tuple[str, str] | None:
    """The name of a known kind of file that cannot be read, and what to do about it."""
    return next(((name, remedy) for form, name, remedy in _UNREAD_KINDS if re.match(form, start, re.S)), None)


def not_an_image(content: bytes) -> BadInputError:
    """Why `open_image` found no image in it."""
    start = content[:1024]
    if not content:
        return BadInputError("UNREADABLE_IMAGE", "The file is empty.", "Send the photo again.")
    if kind := unread_kind(start):
        return _unread(*kind)
    if start.startswith((b"II*\0", b"MM\0*")):
        return _unread(f"a damaged TIFF, or {_RAW}", _AS_JPEG)
    remedy = (
        "Send a JPEG, PNG, PDF, HEIC, AVIF, WebP, JPEG 2000, TIFF, BMP, GIF or PGM, a chip record or DICOM."
    )
    return BadInputError("UNREADABLE_IMAGE", "The file is not an image of a known kind.", remedy)


def _unread(name: str, remedy: str) -> BadInputError:
    return BadInputError("UNREADABLE_IMAGE", f"The file is {name}, which passframe does not read.", remedy)
