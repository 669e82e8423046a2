"""CBEFF in XML (ISO/IEC 19785-3), as MOSIP uses it: a person's samples, each a record in base64."""

import base64
import re
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException, ElementTree

from passframe.common.errors import BadInputError
from passframe.common.record import Declared
from passframe.common.records import iso19794
from passframe.common.records.contents import Contents, RecordImage, check_image_count, unsupported

# A person's thirteen samples hold about 600 of these signs. Each costs an object, and 50 MB holds many.
_MAX_MARKUP = 20_000
_CONTAINER_PARTS = frozenset(
    ("Version", "CBEFFVersion", "BIRInfo", "BDBInfo", "SBInfo", "BIR", "BDB", "SB", "others")
)
_TO_STANDARD_ALPHABET = bytes.maketrans(b"-_", b"+/")
# 257 is ISO/IEC JTC 1/SC 37, and 8 its format for face images.
_AROUND_FACE = b"""<?xml version="1.0" encoding="UTF-8" standalone="yes"?>
<BIR xmlns="http://standards.iso.org/iso-iec/19785/-3/ed-2/">
  <BIRInfo><Integrity>false</Integrity></BIRInfo>
  <BIR>
    <Version><Major>1</Major><Minor>1</Minor></Version>
    <CBEFFVersion><Major>1</Major><Minor>1</Minor></CBEFFVersion>
    <BIRInfo><Integrity>false</Integrity></BIRInfo>
    <BDBInfo>
      <Format><Organization>257</Organization><Type>8</Type></Format>
      <Type>Face</Type>
      <Level>Raw</Level>
      <Purpose>Enroll</Purpose>
    </BDBInfo>
    <BDB>%b</BDB>
  </BIR>
</BIR>
"""


def around_19794(record: bytes) -> bytes:
    return _AROUND_FACE % base64.b64encode(record)


def read(content: bytes) -> Contents:
    images = [image for block in face_blocks(content) for image in _images(block)]
    check_image_count(len(images))
    return Contents("cbeff", images)


def face_blocks(content: bytes) -> list[bytes]:
    """The data block of each face sample; there is at least one. Damage raises ValueError."""
    blocks = []
    for sample in _root(content).iter():
        kinds = sample.findtext("{*}BDBInfo/{*}Type", "").lower().split()
        text = sample.findtext("{*}BDB", "").strip()
        if "face" not in kinds or not text:
            continue
        if sample.findtext("{*}BDBInfo/{*}Encryption", "").strip() in ("true", "1"):
            raise unsupported("The CBEFF file's face is encrypted.", "Send it decrypted.")
        blocks.append(decode_base64(text.encode()))
    if not blocks:
        raise BadInputError("NO_FACE_SAMPLE", "The CBEFF file holds no face.", "Send one with a face sample.")
    return blocks


def decode_base64(text: bytes) -> bytes:
    """In either alphabet, with or without padding and line breaks: MOSIP's parts differ in all three."""
    digits = text.translate(_TO_STANDARD_ALPHABET, b" \t\r\n").rstrip(b"=")
    return base64.b64decode(digits + b"=" * (-len(digits) % 4), validate=True)


def _root(content: bytes) -> Element:
    if content.count(b"<") + content.count(b"=") > _MAX_MARKUP:
        raise ValueError("it has far more elements than a person's samples need")
    try:
        root: Element = ElementTree.fromstring(content.lstrip(), forbid_dtd=True)
    except DefusedXmlException as error:
        raise ValueError("it has a document type declaration, which is not allowed") from error
    except (ParseError, LookupError) as error:
        raise ValueError(f"it is not well-formed XML ({error})") from error
    parts = {_local_name(child) for child in root}
    # Other elements are allowed beside samples, as extensions.
    if _local_name(root) != "BIR" or not (parts & {"BIR", "BDB"} or parts <= _CONTAINER_PARTS):
        raise ValueError("its elements are not those of a BIR")
    return root


def _local_name(element: Element) -> str:
    return re.sub(r"^\{.*\}", "", element.tag)


def _images(block: bytes) -> list[RecordImage]:
    """Some writers leave out the facial record, and store the image itself."""
    return iso19794.read(block).images if block.startswith(b"FAC\0") else [RecordImage(Declared(), block)]
