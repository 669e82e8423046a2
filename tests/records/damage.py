"""Bad records, read in a process of their own whose memory and CPU time are capped.

`python -m tests.records.damage FAMILY` prints how many records met each outcome.
"""

import io
import json
import random
import resource
import struct
import sys
import warnings
import zlib
from collections import Counter

import numpy as np
import pydicom
from pydicom import uid

import passframe
from passframe.common import records
from passframe.common.record import Angles, Declared, FeaturePoint, Subject
from passframe.common.records import dg2
from passframe.common.records.tlv import Node, element, nested
from tests.records.samples import FORMATS, ISO_FORMATS, dicom_of, thumbnail
from tests.support import encoded

ROOM = 400 * 2**20  # beyond what the imports take; a 50 MB record is copied a few times as it is built
IMAGE = encoded(thumbnail())
DECLARED = Declared(
    codec="jpeg", width=24, height=32, subject=Subject(gender="male", name="Zoë"), pose=Angles(yaw=2),
    points=(FeaturePoint("12.1", 5, 5),),
)  # fmt: skip
PLAIN = dicom_of(thumbnail()[:8, :8], "RGB")
PIXEL_DATA = PLAIN.index(b"\xe0\x7f\x10\x00")
SEQUENCE = struct.pack("<HH2s2xI", 0x40, 0x555, b"SQ", 0xFFFFFFFF)
ITEM, EMPTY_ITEM = (struct.pack("<HHI", 0xFFFE, 0xE000, length) for length in (0xFFFFFFFF, 0))


def sound():
    yield from (records.write(kind, DECLARED, IMAGE) for kind in FORMATS)
    yield records.write("dg2", DECLARED, encoded(thumbnail(), "JPEG2000"))
    yield PLAIN
    yield dicom_of(
        np.uint16([[1, 2]]), "MONOCHROME1", WindowCenter=5, WindowWidth=9, RescaleSlope=2, RescaleIntercept=0
    )
    yield dicom_of(thumbnail()[:8, :8], "RGB", uid.DeflatedExplicitVRLittleEndian)
    dataset, file = pydicom.dcmread(io.BytesIO(PLAIN)), io.BytesIO()
    dataset.compress(uid.RLELossless, generate_instance_uid=False)
    dataset.save_as(file)
    yield file.getvalue()


def truncated():
    for record in sound():
        # What ends a DICOM file, a delimiter and padding, holds nothing of the image.
        end = len(record) - (16 if record[128:132] == b"DICM" else 0)
        yield from (record[:length] for length in range(0, end, 3))


def mutated():
    draw = random.Random(0)
    for record in sound():
        for _ in range(400):
            content = bytearray(record)
            for _ in range(draw.randint(1, 4)):
                start = draw.randrange(len(content))
                width, junk = (
                    draw.choice([1, 1, 2, 4]),
                    draw.choice([b"\0", b"\xff", b"\x80", draw.randbytes(1)]),
                )
                content[start : start + width] = junk * draw.choice([width, width, width, 0, 5])
            yield bytes(content)


def overlong():
    """Lengths, counts and sizes that promise far more than is there, or than a photo needs."""
    for kind, offset in (("iso19794", 14), ("iso19794-2011", 17)):
        record = records.write(kind, DECLARED, IMAGE)
        yield record[:offset] + b"\xff" * 4 + record[offset + 4 :]
        yield record[:12] + b"\xff\xff" + record[14:]
    yield b"\x75\x84\xff\xff\xff\xff\x7f\x61\x84\xff\xff\xff\xf0" + bytes(100)
    yield nested((0x75, 0x7F61), b"\x1f" + b"\xff" * 5_000_000)  # an endless tag
    yield nested((0x75, 0x7F61), b"\x04\x00" * 20_000_000)
    yield nested((0x65,), b"\xa0\x00", nested((0xA1,), b"\x30\x00" * 10_000))
    yield records.write("iso19794", DECLARED, IMAGE) + bytes(50_000_000)
    yield from (records.write(kind, DECLARED, _claiming(65_000)) for kind in FORMATS)
    template = Node.root(records.write("dg2", DECLARED, _claiming(9_000))).at(0x7F61, 0x7F60).value
    yield nested((0x75, 0x7F61), element(0x7F60, template) * 60)  # each is inside the limit; all are not
    yield dicom_of(thumbnail(), "RGB", Rows=65_535, Columns=65_535)
    yield dicom_of(thumbnail(), "RGB", Rows=10_000, Columns=10_000)
    yield PLAIN[: PIXEL_DATA + 8] + b"\xf0\xff\xff\xff" + bytes(100)
    yield PLAIN[:PIXEL_DATA] + SEQUENCE + EMPTY_ITEM * 5_000_000
    yield _deflated_zeros(2**30)


def deeply_nested():
    yield b"\x75\x80" + b"\x7f\x61\x80" * 1_000_000
    deep = IMAGE
    for _ in range(3_000):
        deep = element(0xA1, deep)
    yield dg2.around_39794(deep)
    for kind in ISO_FORMATS:
        record = IMAGE
        for _ in range(500):
            record = records.write(kind, DECLARED, record)
        yield record
    yield records.write("dicom", DECLARED, PLAIN)
    yield PLAIN[:PIXEL_DATA] + (SEQUENCE + ITEM) * 100_000 + PLAIN[PIXEL_DATA:]


def _claiming(side):
    size = IMAGE.index(b"\xff\xc0") + 5
    return IMAGE[:size] + struct.pack(">HH", side, side) + IMAGE[size + 4 :]


def _deflated_zeros(count):
    content = dicom_of(thumbnail(), "RGB", uid.DeflatedExplicitVRLittleEndian)
    deflater = zlib.compressobj(wbits=-zlib.MAX_WBITS)
    block = deflater.compress(bytes(2**20)) + deflater.flush(zlib.Z_FULL_FLUSH)
    (meta_length,) = struct.unpack_from("<I", content, 140)
    return content[: 144 + meta_length] + block * (count >> 20)


def _outcome(content):
    try:
        passframe.inspect(content)
    except passframe.PassframeError as error:
        return error.reason
    return "read"


def main(family):
    warnings.simplefilter("ignore")
    assert all(_outcome(record) == "read" for record in sound())
    with open("/proc/self/statm") as statm:  # noqa: PTH123
        cap = int(statm.read().split()[0]) * resource.getpagesize() + ROOM
    resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
    resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
    print(json.dumps(Counter(map(_outcome, globals()[family]()))))


if __name__ == "__main__":
    main(sys.argv[1])
