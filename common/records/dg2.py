"""Data group 2 of a passport's chip (ICAO Doc 9303, part 10): templates around face records."""

from passframe.common.records import iso19794, iso39794
from passframe.common.records.contents import Contents, check_image_count
from passframe.common.records.tlv import Node, element, integer, nested

_GROUP, _TEMPLATES, _TEMPLATE, _HEADER = 0x75, 0x7F61, 0x7F60, 0xA1
_BLOCK, _CONSTRUCTED_BLOCK = 0x5F2E, 0x7F2E
_OWNER = element(0x87, b"\x01\x01")  # ISO/IEC JTC 1/SC 37


def read(content: bytes) -> Contents:
    templates = [node for node in Node.root(content).at(_TEMPLATES).children if node.tag == _TEMPLATE]
    check_image_count(len(templates))
    records = [_record(template) for template in templates]
    images = [stored for record in records for stored in record.images]
    check_image_count(len(images))
    return Contents("dg2-39794" if records[0].format == "iso39794" else "dg2", images)


def _record(template: Node) -> Contents:
    """The block's own first bytes say what it is; the header's format number is not trusted."""
    block = template.at(_BLOCK) or template.at(_CONSTRUCTED_BLOCK)
    content = block.value
    return iso19794.read(content) if content.startswith(b"FAC\0") else iso39794.read_block(block)


def around_19794(record: bytes) -> bytes:
    face = element(0x81, b"\x02") + element(0x82, b"\x00")  # optional, but the national specimens give both
    return _group(face + _OWNER + element(0x88, b"\x00\x08"), element(_BLOCK, record))


def around_39794(block: bytes) -> bytes:
    return _group(_OWNER + element(0x88, b"\x00\x2a"), nested((_CONSTRUCTED_BLOCK, 0xA1), block))


def _group(header: bytes, block: bytes) -> bytes:
    return nested((_GROUP, _TEMPLATES), integer(0x02, 1), element(_TEMPLATE, element(_HEADER, header), block))
