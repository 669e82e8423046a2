"""Each parser, with sound inputs to mutate. A parser may accept an input, or raise a PassframeError."""

import io
import json
import tempfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple, get_args

import numpy as np
import pydicom
from google.protobuf.message import DecodeError
from PIL import Image, ImageCms
from pydicom import uid
from starlette.requests import Request

from passframe.cli.labels import read_labels
from passframe.cli.manifest import read_manifest
from passframe.common import records
from passframe.common.errors import BadInputError
from passframe.common.photo import decode
from passframe.common.profiles import builtin_profile, parse_profile, profile_text
from passframe.common.record import Angles, Declared, FeaturePoint, RecordFormat, Subject
from passframe.common.records.inspection import inspect
from passframe.common.serving import wire
from passframe.common.serving.access import Access
from passframe.common.serving.call import Call
from passframe.common.serving.dummy import dummy_detection
from passframe.common.serving.tokens import Tokens
from passframe.common.view import View
from passframe.mosip import messages
from passframe.v1 import face_pb2
from passframe.web.ask import Options
from passframe.web.forms import read_form
from passframe.web.private import PrivateInputs
from passframe.web.words import language_of


class Target(NamedTuple):
    sound: Callable[[], Iterator[bytes]]
    parse: Callable[[bytes], object]
    weight: int = 1  # its share of the mutations


def _picture(kind: str, mode: str = "RGB", **options: object) -> bytes:
    down, across = np.mgrid[:32, :24]
    pixels = np.dstack([200 - across, 60 + 2 * down, 20 + across + down]).astype(np.uint8)
    file = io.BytesIO()
    Image.fromarray(pixels).convert(mode).save(file, kind, **options)
    return file.getvalue()


def _photos() -> Iterator[bytes]:
    exif = Image.Exif()
    exif.update({0x0112: 6, 0x011A: 300, 0x011B: 600})  # orientation and resolutions
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    for kind in ("JPEG", "PNG", "WEBP", "TIFF", "AVIF"):
        yield _picture(kind, exif=exif.tobytes())
        yield _picture(kind, icc_profile=profile, dpi=(300, 600))
    yield _picture("JPEG", progressive=True)
    yield _picture("JPEG", "CMYK")
    yield _picture("PNG", "RGBA")
    yield _picture("JPEG2000", no_jp2=True, tile_size=(16, 16), precinct_size=(32, 32))
    yield from map(_picture, ("JPEG2000", "BMP", "GIF", "PPM", "PDF"))
    yield b"P6 4 4 65535\n" + bytes(96)


def _records() -> Iterator[bytes]:
    subject = Subject(gender="male", name="Zoë", id="A1")
    points = (FeaturePoint("12.1", 5, 5),)
    declared = Declared(codec="jpeg", width=24, height=32, subject=subject, pose=Angles(yaw=2), points=points)
    for kind in get_args(RecordFormat):
        yield records.write(kind, declared, _picture("JPEG"))
    yield records.write("dg2", declared, _picture("JPEG2000"))
    colour, grey = np.full((8, 8, 3), 90, np.uint8), np.uint16([[1, 2]])
    window = {"WindowCenter": 5, "WindowWidth": 9, "RescaleSlope": 2, "RescaleIntercept": 0}
    yield _dicom(grey, "MONOCHROME1", uid.ExplicitVRLittleEndian, window)
    for syntax in (uid.ImplicitVRLittleEndian, uid.DeflatedExplicitVRLittleEndian, uid.RLELossless):
        yield _dicom(colour, "RGB", syntax, {})


def _dicom(stored: np.ndarray, photometric: str, syntax: uid.UID, attributes: dict[str, object]) -> bytes:
    dataset, file = pydicom.Dataset(), io.BytesIO()
    dataset.update(
        {"SOPClassUID": uid.SecondaryCaptureImageStorage, "SOPInstanceUID": "2.25.1", **attributes}
    )
    dataset.set_pixel_data(stored, photometric, 8 * stored.itemsize, generate_instance_uid=False)
    if syntax.is_compressed:
        dataset.compress(syntax, generate_instance_uid=False)
    dataset.file_meta.TransferSyntaxUID = syntax
    dataset.save_as(file, enforce_file_format=True)
    return file.getvalue()


def _read_photo(content: bytes) -> None:
    inspect(content)
    decode(records.unwrap(content), 640)


def _profiles() -> Iterator[bytes]:
    yield from (profile_text(builtin_profile(name)).encode() for name in ("icao", "us", "uk-child"))
    yield b'extends = "icao"\nwaived = ["gaze"]\n[limits.contrast]\nspan = { min = 20.5 }\n'


def _detections() -> Iterator[bytes]:
    """With tiny pictures, so that mutations fall on the structure."""
    whole = dummy_detection()
    view = View(whole.closeup.pixels[:8, :8], whole.closeup.transform)
    small = replace(
        whole, closeup=view, scene=replace(whole.scene, view=view, person=whole.scene.person[:8, :8])
    )
    for detection in (small, replace(small, face=replace(small.face, landmarks=None))):
        yield wire.detection_to_proto(detection).SerializeToString()


def _read_detection(content: bytes) -> None:
    with suppress(DecodeError):  # which a server answers with BAD_REQUEST
        wire.detection_from_proto(face_pb2.Detection.FromString(content))


def _read_query(content: bytes) -> None:
    Options.of(Request({"type": "http", "query_string": content}).query_params.multi_items())


def _forms() -> Iterator[bytes]:
    part = b'--edge\r\nContent-Disposition: form-data; name="%b"%b\r\n\r\n%b\r\n'
    photo = part % (b"photo", b'; filename="a.jpg"\r\nContent-Transfer-Encoding: base64', b"AAAA")
    yield part % (b"top", b"", b"5") + photo + b"--edge--\r\n"


def _read_form(content: bytes) -> None:
    Options.of(read_form("multipart/form-data; boundary=edge", content).fields)


def _read_headers(content: bytes) -> None:
    headers = [line.partition(b": ")[::2] for line in content.split(b"\n")]
    request = Request({"type": "http", "headers": headers, "query_string": b""})
    Call.of(request.headers, "")
    language_of(request, None)
    private = PrivateInputs.of(request.headers.items(), [])
    assert all(isinstance(person, str) for person in (private.id, *(private.among or ())))
    for access in (Access(), Access(mesh_auth=True)):
        access.identify(request.headers)


def _mosip_requests() -> Iterator[bytes]:
    header = {
        "version": "1.1",
        "requestId": "r1",
        "requesttime": "2027-01-04T09:30:12.345Z",
        "referenceId": "7",
    }
    search = {
        "flags": {"maxResults": "10", "targetFPIR": 30},
        "gallery": {"referenceIds": [{"referenceId": "8"}]},
    }
    yield json.dumps(
        {"id": "mosip.abis.insert", **header, "referenceURL": "https://share.example/1"}
    ).encode()
    yield json.dumps({"id": "mosip.abis.identify", **header, **search}).encode()


def _read_mosip_request(content: bytes) -> None:
    fields = messages.fields_of(content)
    try:
        messages.parse(fields)
    except messages.RequestError as error:
        raise BadInputError(error.detail, messages.failure(fields, error.reason).decode(), "") from None


def _as_file(read: Callable[[Path], object], content: bytes) -> None:
    file = Path(_scratch().name, "input")
    file.write_bytes(content)
    read(file)


@cache
def _scratch() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory()


def _texts(*texts: str) -> Callable[[], Iterator[bytes]]:
    return lambda: (text.encode() for text in texts)


TARGETS = {
    "photos": Target(_photos, _read_photo, weight=6),
    "records": Target(_records, _read_photo, weight=6),
    "profiles": Target(_profiles, lambda content: parse_profile(content.decode(errors="replace"))),
    "detections": Target(_detections, _read_detection),
    "manifests": Target(
        _texts('id,file\nA1,a.jpg\n"Zoë, 2",b 1.jpg\n', "Title\n\nID;File;Note\r\n7;c.jpg;x\r\n"),
        partial(_as_file, partial(read_manifest, encoding="utf-8-sig")),
    ),
    "labels": Target(
        _texts("file,faults,group\na1.jpg,,A\nb2.jpg,gaze eyes_open,B\n"),
        partial(_as_file, partial(read_labels, encoding="utf-8-sig")),
    ),
    "tokens": Target(
        _texts("# staff\n0123456789abcdef search,enroll name=Zoë 3\n"), partial(_as_file, Tokens)
    ),
    "mosip": Target(_mosip_requests, _read_mosip_request),
    "queries": Target(_texts("profile=uk&crop=true&eyes=1,2,30,4&top=5&lang=fr&format=dg2"), _read_query),
    "forms": Target(_forms, _read_form),
    "headers": Target(
        _texts(
            "authorization: Bearer 0123456789abcdef\naccept-language: fr-CA;q=0.8, en;q=0.5\n"
            "x-request-id: a1\npassframe-id: Zo%C3%AB\npassframe-among: A1,%C3%A9\n"
            "passframe-on-behalf-of: Zo%C3%AB\npassframe-roles: search\nx-forwarded-client-cert: By=a;URI=b"
        ),
        _read_headers,
    ),
}
