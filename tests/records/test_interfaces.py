"""The command line, Python and gRPC give the same records, and all report a photo that fails."""

import json

import grpc
import numpy as np
import pytest
from PIL import Image

import passframe
from passframe.cli.paths import photo_paths
from passframe.common import records
from passframe.common.profile import CHECK_NAMES
from passframe.common.record import Angles, Declared, FeaturePoint, Subject
from passframe.report_json import report_json
from passframe.v1 import record_pb2 as pb
from passframe.v1.analyzer_pb2 import OUTCOME_FAIL, AnalyzeRequest
from passframe.v1.analyzer_pb2_grpc import AnalyzerServiceStub
from passframe.v1.detector_pb2_grpc import DetectorServiceStub
from tests.records.samples import FORMATS, ISO_FORMATS, portrait, portrait_file, thumbnail
from tests.servers import Served
from tests.support import encoded, run


@pytest.fixture(scope="module")
def served():
    with Served("detector", "analyzer", "--workers=1") as served:
        yield served.address


@pytest.fixture(scope="module")
def stub(served):
    return DetectorServiceStub(grpc.insecure_channel(served["detector"]))


@pytest.fixture(scope="module")
def too_small():
    """About 45 px between the eyes, where ICAO asks for 90."""
    return encoded(Image.fromarray(portrait()).reduce(4))


def test_command_writes_what_python_does_and_inspect_shows_it(tmp_path):
    (photo := tmp_path / "a.jpg").write_bytes(portrait_file())

    result = run("export", photo, "-o", tmp_path / "a.dg2", "--format=dg2", "--gender=female", "--json")

    expected = passframe.export(photo, "dg2", subject={"gender": "female"})
    assert result.exit_code == 0
    assert (tmp_path / "a.dg2").read_bytes() == expected.content
    printed, inspected = (
        json.loads(result.stdout),
        json.loads(run("inspect", tmp_path / "a.dg2", "--json").stdout),
    )
    assert printed["verdict"] == expected.verdict
    assert inspected["images"] == [printed["record"]]
    assert printed["record"]["declared"]["subject"] == {"gender": "female"}


@pytest.mark.parametrize(("flags", "status"), [([], 0), (["--strict"], 1)])
def test_command_reports_a_failing_photo_and_strict_holds_it_back(tmp_path, too_small, flags, status):
    (photo := tmp_path / "a.jpg").write_bytes(too_small)

    result = run("export", photo, "-o", tmp_path / "a.dg2", "--format=dg2", *flags)

    assert result.exit_code == status
    assert (tmp_path / "a.dg2").exists() == (not flags)
    assert "fails the profile icao" in result.stderr
    assert "FAIL   eye_distance" in result.stdout


def test_chip_is_verified_against_a_live_photo(tmp_path):
    (live := tmp_path / "live.jpg").write_bytes(portrait_file())
    passframe.export(portrait(), "dg2").save(tmp_path / "chip.dg2")

    assert json.loads(run("verify", tmp_path / "chip.dg2", live, "--json").stdout)["decision"] == "match"


def test_gallery_enrols_and_finds_records(tmp_path):
    gallery = passframe.Gallery(tmp_path / "gallery")
    gallery.enroll(passframe.export(portrait(), "dicom").content, "A1")

    found = gallery.identify(passframe.export(portrait(), "iso19794-2011").content)

    assert (found.decision, found.candidates[0].id) == ("match", "A1")


def test_command_never_overwrites_the_photo(tmp_path):
    (photo := tmp_path / "a.jpg").write_bytes(portrait_file())

    assert run("export", photo, "-o", photo, "--format=dg2").exit_code == 2
    assert photo.read_bytes() == portrait_file()


def test_inspect_prints_claims_beside_facts_and_keeps_text_inert(tmp_path):
    declared = Declared(codec="jpeg", width=99, height=32, subject=Subject(name="Ann^XXXX"))
    content = records.write("dicom", declared, encoded(thumbnail())).replace(b"XXXX", b"\x07[2J")
    (file := tmp_path / "a").write_bytes(content)

    printed = run("inspect", file).stdout

    assert ["size", "99×32", "24×32"] in [line.split() for line in printed.splitlines()]
    assert "MISMATCH It declares 99×32 pixels and holds 24×32." in printed
    assert r"Ann^\x07[2J" in printed


def test_inspect_exits_2_for_a_damaged_record(tmp_path):
    (file := tmp_path / "a").write_bytes(b"FAC\x00010\x00")

    result = run("inspect", file)

    assert result.exit_code == 2
    assert "UNREADABLE_RECORD" in result.stderr


def test_folders_yield_records_by_content_whatever_their_names(tmp_path):
    for kind in FORMATS:
        content = records.write(kind, Declared(codec="jpeg", width=24, height=32), encoded(thumbnail()))
        (tmp_path / f"{kind}.bin").write_bytes(content)
    (tmp_path / "DICOMDIR").write_bytes(bytes(128) + b"DICM")
    for name in ("usage", "errata", "FACTS"):  # they start with the records' first bytes
        (tmp_path / name).write_text(name * 50)

    assert photo_paths([str(tmp_path)]) == sorted(str(tmp_path / f"{kind}.bin") for kind in FORMATS)


@pytest.mark.parametrize("kind", FORMATS)
def test_remote_export_equals_the_local_one(served, kind):
    asked = {
        "codec": "jpeg",
        "max_bytes": 20_000,
        "subject": Subject(gender="female", height_cm=168, name="葛^麗", id="A1", study_uid="1.2.3"),
    }

    local = passframe.export(portrait_file(), kind, **asked)
    remote = passframe.export(portrait_file(), kind, **asked, detector=served["detector"])

    assert (remote.image, remote.warnings) == (local.image, local.warnings)
    assert report_json(remote.report) == report_json(local.report)
    assert records.unwrap(remote.content) == records.unwrap(local.content)


@pytest.mark.parametrize("kind", ISO_FORMATS)
def test_remote_inspection_keeps_zeros_apart_from_absent_values(served, kind):
    declared = Declared(codec="jpeg", pose=Angles(yaw=0, roll=-4), points=(FeaturePoint("2.1", 0, 99),))
    content = records.write(kind, declared, encoded(thumbnail()))

    assert passframe.inspect(content, detector=served["detector"]) == passframe.inspect(content)


def test_rpc_leaves_every_check_to_the_analyzer(served, stub, too_small):
    answer = stub.Export(pb.ExportRequest(photo=too_small, format=pb.RECORD_FORMAT_DG2))

    assert (dict(answer.breaches), tuple(answer.unchecked)) == ({}, CHECK_NAMES)
    analyzer = AnalyzerServiceStub(grpc.insecure_channel(served["analyzer"]))
    assert analyzer.Analyze(AnalyzeRequest(detection=answer.detection)).verdict == OUTCOME_FAIL


def test_the_detection_keeps_a_tilt_that_the_crop_levels(stub):
    tilted = encoded(Image.fromarray(np.pad(portrait(), ((200,) * 2,) * 2 + ((0, 0),), "edge")).rotate(20))

    answer = stub.Export(pb.ExportRequest(photo=tilted, format=pb.RECORD_FORMAT_DG2_39794))

    assert abs(answer.detection.face.pose.roll) > 15
    assert answer.image.declared.pose.roll == 0


def test_services_take_a_record_for_a_photo(served):
    record = passframe.export(portrait_file(), "dg2").content

    report = passframe.check(record, analyzer=served["analyzer"])

    assert (report.source.format, report.finding("single_face").outcome) == ("JPEG2000", "pass")


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ({"format": 0}, "UNKNOWN_FORMAT"),
        ({"codec": 9}, "UNKNOWN_CODEC"),
        ({"max_bytes": 0}, "BAD_BUDGET"),
        ({"subject": {"gender": "F"}}, "BAD_SUBJECT"),
        ({"photo": b"FAC\0"}, "UNREADABLE_RECORD"),
    ],
)
def test_rpc_refuses_a_bad_request(stub, fields, reason):
    with pytest.raises(grpc.RpcError) as caught:
        stub.Export(pb.ExportRequest(**{"photo": portrait_file(), "format": pb.RECORD_FORMAT_DG2} | fields))

    assert caught.value.code() == grpc.StatusCode.INVALID_ARGUMENT
    assert caught.value.details().startswith(reason)
