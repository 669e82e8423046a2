import base64
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import passframe
from passframe import PassframeError
from passframe.common import records
from passframe.common.record import Declared
from passframe.common.records.cbeff import decode_base64
from tests.records.samples import pixels_of, portrait_file, thumbnail
from tests.support import encoded, run

NAMESPACE = "http://standards.iso.org/iso-iec/19785/-3/ed-2/"
IMAGE = encoded(thumbnail())
RECORD = records.write("iso19794-2011", Declared(codec="jpeg", width=24, height=32), IMAGE)


def sample(kind="Face", block=RECORD, info=""):
    digits = base64.urlsafe_b64encode(block).decode().rstrip("=")
    header = f"<BDBInfo>{info}<Format><Type>8</Type></Format><Type>{kind}</Type></BDBInfo>"
    return f"<BIR>{header}<BDB>{digits}</BDB></BIR>"


def container(*parts, prologue=""):
    return f'{prologue}<BIR xmlns="{NAMESPACE}"><BIRInfo/>{"".join(parts)}</BIR>'.encode()


def reason(content):
    with pytest.raises(PassframeError) as raised:
        passframe.inspect(content)
    return raised.value.reason


def test_an_export_is_checked_inspected_and_enrolled(tmp_path):
    (photo := tmp_path / "photo.jpg").write_bytes(portrait_file())
    (folder := tmp_path / "folder").mkdir()

    assert (
        run("export", photo, "-o", folder / "grace.xml", "--format", "cbeff", "--gender", "female").exit_code
        == 0
    )

    inspection = passframe.inspect(folder / "grace.xml")
    assert (inspection.format, inspection.images[0].declared.subject.gender) == ("cbeff", "female")
    assert passframe.check(folder / "grace.xml").finding("single_face").outcome == "pass"
    assert run("enroll", folder, "--gallery", tmp_path / "gallery", "--jobs", 1).exit_code == 0
    assert passframe.Gallery(tmp_path / "gallery").identify(photo).candidates[0].id == "grace"


def test_an_export_is_plain_xml_around_a_2011_record_in_standard_base64():
    root = ElementTree.fromstring(records.write("cbeff", Declared(codec="jpeg", width=24, height=32), IMAGE))

    assert root.findtext("BIR/BDBInfo/Type", namespaces={"": NAMESPACE}) == "Face"
    assert base64.b64decode(root.findtext("BIR/BDB", namespaces={"": NAMESPACE}), validate=True) == RECORD


def test_a_budget_allows_for_base64_and_is_used():
    assert 19_000 < len(passframe.export(portrait_file(), "cbeff", max_bytes=20_000).content) <= 20_000


@pytest.mark.parametrize(
    "content",
    [
        container(sample("Finger", b"FIR\0"), sample("ExceptionPhoto", b"hands"), sample()),
        container(sample(block=b""), sample(block=IMAGE)),
        container(sample(), prologue='\ufeff<?xml version="1.0"?>\r\n<!-- saved by hand -->\n'),
        container(sample(), prologue='\n<?xml version="1.0"?>'),
        container(sample(), '<Note xmlns="urn:example">an extension</Note>'),
        sample().encode(),
        container(sample()).replace(b"<", b"<c:").replace(b"<c:/", b"</c:").replace(b"xmlns", b"xmlns:c"),
    ],
    ids=[
        "other samples",
        "bare image",
        "byte order mark",
        "blank line",
        "extension",
        "simple BIR",
        "prefixes",
    ],
)
def test_the_face_is_found_in_files_as_others_write_them(content):
    assert np.array_equal(pixels_of(content), pixels_of(RECORD))


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (container(), "NO_FACE_SAMPLE"),
        (container(sample(block=b"")), "NO_FACE_SAMPLE"),
        (container(sample("Iris")), "NO_FACE_SAMPLE"),
        (container("<Stray/>"), "UNREADABLE_RECORD"),
        (container(sample()).replace(b"<BDB>", b"<BDB>!"), "UNREADABLE_RECORD"),
        (container(sample(block=container(sample()))), "UNREADABLE_RECORD"),
        (container(sample(), prologue='<?xml version="1.0" encoding="nonsense"?>'), "UNREADABLE_RECORD"),
        (container(sample(), prologue='<!DOCTYPE BIR [<!ENTITY a "b">]>'), "UNREADABLE_RECORD"),
        (container(sample(), "<a/>" * 20_000), "UNREADABLE_RECORD"),
        (container(sample(info="<Encryption>true</Encryption>")), "UNSUPPORTED_RECORD"),
        (container(sample() * 65), "UNSUPPORTED_RECORD"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_with_no_usable_face_says_why(content, expected):
    assert reason(content) == expected


def test_deep_nesting_within_the_limit_is_read():
    assert passframe.inspect(container("<BIR>" * 9000 + sample() + "</BIR>" * 9000)).format == "cbeff"


@given(st.binary(max_size=200))
def test_base64_is_read_in_every_dialect(content):
    dialects = base64.encodebytes(content), base64.urlsafe_b64encode(content).rstrip(b"=")

    assert [decode_base64(text) for text in dialects] == [content, content]
