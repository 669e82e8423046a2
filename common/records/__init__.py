"""Reads and writes the records that hold faces: ISO/IEC 19794-5 and 39794-5, a passport's DG2, CBEFF, DICOM.

Each format's module loads when a file's first bytes call for it, so a plain photo pays for none.
"""

import importlib
import re

from passframe.common.detection import Photo
from passframe.common.photo import check_byte_count, open_image
from passframe.common.record import Declared, RecordFormat
from passframe.common.records.contents import Contents, RecordImage, clear_errors
from passframe.common.workers.limits import decoding_limit

_LENGTH = rb"(?:[\x00-\x80]|\x81.|\x82.{2}|\x83.{3}|\x84.{4})"
_XML_PROLOGUE = rb"(?:\xef\xbb\xbf)?(?>\s+|<\?.*?\?>|<!--.*?-->){0,16}+"
# How each kind of file starts, what people call it, and the module that reads it. For BER-TLV the two
# outermost tags count, so that text which starts with "u" or "e" is not taken for a record.
_KINDS = (
    # With its preamble, or bare, as some archives store it: then it starts with an element of group 2 or 8.
    (rb".{128}DICM|[\2\x08]\0[\0-\x18]\0(?:[A-Z]{2}.\0|.\0\0\0)", "DICOM file", "dicom_reader"),
    (rb"FAC\0", "ISO/IEC 19794-5 record", "iso19794"),
    (rb"\x75%b\x7f\x61" % _LENGTH, "DG2 file", "dg2"),
    (rb"(?:(?:\x7f\x2e%b)?\xa1%b)?\x65%b\xa0" % ((_LENGTH,) * 3), "ISO/IEC 39794-5 record", "iso39794"),
    (_XML_PROLOGUE + rb"<(?:!DOCTYPE\s+)?(?:\w{1,32}:)?BIR\b", "CBEFF file", "cbeff"),
)


def starts_like_record(start: bytes) -> bool:
    """Whether a file's first 132 bytes or more are those of a record."""
    return _kind(start) is not None


def unwrap(photo: Photo) -> Photo:
    """The first image that a record holds. Anything else passes through."""
    return read(photo).images[0].image


def read(photo: Photo) -> Contents:
    """Tell a record by its content. Anything else is an "image" that declares nothing."""
    if not (isinstance(photo, bytes) and (kind := _kind(photo))):
        return Contents("image", [RecordImage(Declared(), photo)])
    check_byte_count(len(photo))
    name, module = kind
    reader = importlib.import_module(f"{__name__}.{module}")
    with decoding_limit(len(photo)), clear_errors(name):
        contents: Contents = reader.read(photo)
        if isinstance(image := contents.images[0].image, bytes):
            open_image(image)  # a record inside a record ends here
    return contents


def _kind(content: bytes) -> tuple[str, str] | None:
    return next(((name, module) for start, name, module in _KINDS if re.match(start, content, re.S)), None)


def write(kind: RecordFormat, declared: Declared, image: bytes) -> bytes:
    """Wrap an image file. What the format has no field or code for is left out."""
    if kind == "dicom":
        from passframe.common.records import dicom_writer

        return dicom_writer.write(declared, image)
    from passframe.common.records import cbeff, dg2, iso19794, iso39794

    if kind == "dg2-39794":
        return dg2.around_39794(iso39794.write(declared, image))
    if kind == "iso19794-2011":
        return iso19794.write_2011(declared, image)
    if kind == "cbeff":
        return cbeff.around_19794(iso19794.write_2011(declared, image))
    record = iso19794.write_2005(declared, image)
    return dg2.around_19794(record) if kind == "dg2" else record
