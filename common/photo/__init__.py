"""Reads any photo that people send, as upright sRGB pixels."""

from passframe.common.photo.decoding import decode
from passframe.common.photo.headers import open_image, starts_like_image
from passframe.common.photo.limits import MAX_BYTES, MAX_PIXELS, check_byte_count
from passframe.common.photo.reading import PhotoInput, read_photo

__all__ = [
    "MAX_BYTES",
    "MAX_PIXELS",
    "PhotoInput",
    "check_byte_count",
    "decode",
    "open_image",
    "read_photo",
    "starts_like_image",
]
