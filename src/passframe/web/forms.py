"""Reads a multipart form, as browsers and most HTTP clients upload a file. Nothing goes to disk."""

import logging
from typing import NamedTuple

from python_multipart.exceptions import FormParserError
from python_multipart.multipart import Field, File, FormParser, parse_options_header

from passframe.common.errors import BadInputError

FORM = "multipart/form-data"
_LIMITS = {"MAX_MEMORY_FILE_SIZE": float("inf"), "MAX_FIELDS": 32, "MAX_FIELD_SIZE": 2**20}

logging.getLogger("python_multipart").setLevel(logging.CRITICAL)  # its warnings quote the caller's bytes


class Form(NamedTuple):
    photo: bytes
    fields: list[tuple[str, str]]


def is_form(content_type: str) -> bool:
    return content_type.lower().startswith(FORM)


def read_form(content_type: str, body: bytes) -> Form:
    """The form's one file, under whatever name, is the photo."""
    photos: list[bytes] = []
    fields: list[tuple[str, str]] = []
    ends: list[None] = []

    def keep_file(file: File) -> None:
        if photos:
            raise _bad("it holds more than one file")
        file.file_object.seek(0)
        photos.append(file.file_object.read())

    def keep_field(field: Field) -> None:
        fields.append(((field.field_name or b"").decode(), (field.value or b"").decode()))

    try:
        boundary = parse_options_header(content_type)[1].get(b"boundary")
        parser = FormParser(FORM, keep_field, keep_file, lambda: ends.append(None), boundary, config=_LIMITS)
        parser.write(body)
        parser.finalize()
    except UnicodeError:
        raise _bad("a field that has no file name is not UTF-8 text") from None
    except FormParserError as error:
        raise _bad(str(error)[:100].rstrip(".")) from None
    if not (ends and photos):
        raise _bad("it holds no file" if ends else "it is cut short")
    return Form(photos[0], fields)


def _bad(why: str) -> BadInputError:
    remedy = "Send the photo as the form's one file, as `curl -F photo=@FILE` does, or as the whole body."
    return BadInputError("BAD_FORM", f"The form cannot be used: {why}.", remedy)
