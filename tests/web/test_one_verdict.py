"""Python, the command, gRPC and HTTP give one verdict for a check, a crop and a record."""

import hashlib
import json
from importlib.metadata import version

import cv2
import grpc
import pytest

import passframe
from passframe.common.profiles import load_profile
from passframe.v1 import analyzer_pb2, detector_pb2, record_pb2
from passframe.v1.analyzer_pb2_grpc import AnalyzerServiceStub
from passframe.v1.detector_pb2_grpc import DetectorServiceStub
from tests.analyzer.studio import portrait
from tests.servers import Served
from tests.support import encoded, hopper, run, shared
from tests.web.support import ask

BADGE = """extends = "icao"
name = "schengen"
title = "Staff badge"
limits.frontal_pose.roll = { min = -1, max = 1 }
"""


@pytest.fixture(scope="module")
def office(tmp_path_factory):
    folder = tmp_path_factory.mktemp("profiles")
    (folder / "Badge.toml").write_text(BADGE)
    with Served("detector", "analyzer", "web", "--workers=1", "--profiles", folder) as served:
        served.folder = folder
        served.detector = DetectorServiceStub(grpc.insecure_channel(served.address["detector"]))
        served.analyzer = AnalyzerServiceStub(grpc.insecure_channel(served.address["analyzer"]))
        yield served


def large(pixels):
    """So large that a crop decodes it at another scale than a check needs."""
    framed = cv2.copyMakeBorder(pixels, 90, 90, 90, 90, cv2.BORDER_REPLICATE)
    return encoded(cv2.resize(framed, None, fx=4, fy=4, interpolation=cv2.INTER_CUBIC))


PHOTOS = {
    "a cap": lambda: large(hopper()),
    "a smile": lambda: large(portrait()[0]),
    "a rough pitch of -7.5": lambda: shared("data/london/neutral_front/007_03.jpg").read_bytes(),
    "teeth": lambda: shared("data/london/smiling_front/002_08.jpg").read_bytes(),
}


def by_python(file, operation, profile, **services):
    report = {
        "check": lambda: passframe.check(file, profile, crop=True, analyzer=services.get("analyzer")),
        "crop": lambda: passframe.crop(file, profile, **services).report,
        "export": lambda: passframe.export(file, "iso19794", profile, **services).report,
    }[operation]()
    problems = [finding.check for finding in report.problems]
    return report.verdict, problems, report.release, report.photo_sha256, report.rules_sha256


def by_command(file, operation, profile):
    options = {
        "check": ["--crop"],
        "crop": ["-o", file.with_name("crop.jpg")],
        "export": ["-o", file.with_name("record.fac"), "--format=iso19794"],
    }[operation]
    return in_json(json.loads(run(operation, file, "--profile", profile, "--json", *options).stdout))


def in_json(report):
    return tuple(report[key] for key in ("verdict", "problems", "release", "photo_sha256", "rules_sha256"))


def by_grpc(office, file, operation, profile):
    rules = {"profile": {"name": profile}}
    asked = {"photo": file.read_bytes(), **rules}
    if operation == "check":
        given = asked | {"crop": True}
    elif operation == "crop":
        crop = office.detector.Crop(detector_pb2.CropRequest(**asked, with_detection=True))
        given = rules | {"detection": crop.detection}
    else:
        record = office.detector.Export(record_pb2.ExportRequest(**asked, format="RECORD_FORMAT_ISO19794"))
        assert not record.breaches
        given = rules | {"detection": record.detection}
    answer = office.analyzer.Analyze(analyzer_pb2.AnalyzeRequest(**given))
    verdict = analyzer_pb2.Outcome.Name(answer.verdict).removeprefix("OUTCOME_").lower()
    return verdict, list(answer.problems), answer.release, answer.photo_sha256, answer.rules_sha256


def by_http(office, file, operation, profile):
    query = {"check": "&crop=true", "crop": "", "export": "&format=iso19794"}[operation]
    answer = ask(office, "POST", f"/api/{operation}?profile={profile}{query}", file.read_bytes())
    if operation == "check":
        return in_json(answer.json)
    names = ("verdict", "problems", "release", "photo-sha256", "rules-sha256")
    verdict, problems, *rest = (answer.headers[f"passframe-{name}"] for name in names)
    return verdict, problems.split(), *rest


@pytest.mark.parametrize("name", PHOTOS)
def test_every_interface_gives_the_same_verdict_for_a_check_a_crop_and_a_record(office, tmp_path, name):
    (file := tmp_path / "photo.jpg").write_bytes(PHOTOS[name]())
    services = {service: office.address[service] for service in ("detector", "analyzer")}
    expected = by_python(file, "check", "icao")

    for operation in ("check", "crop", "export"):
        assert by_python(file, operation, "icao") == expected
        assert by_python(file, operation, "icao", **services) == expected
        assert by_command(file, operation, "icao") == expected
        assert by_grpc(office, file, operation, "icao") == expected
        assert by_http(office, file, operation, "icao") == expected
    assert expected[2:4] == (version("passframe"), hashlib.sha256(file.read_bytes()).hexdigest())


def test_a_crop_is_judged_on_the_very_readings_of_a_check():
    photo = large(hopper())

    assert passframe.crop(photo).report.findings == passframe.check(photo, crop=True).findings


def test_findings_cross_the_wire_unchanged(office):
    photo = encoded(hopper())
    remote = passframe.check(photo, "uk-child", lang="ar", analyzer=office.address["analyzer"])

    assert remote.findings == passframe.check(photo, "uk-child", lang="ar").findings


@pytest.mark.parametrize(
    ("query", "accepted", "lang"),
    [("", "", "en"), ("", "de, fr-CH;q=0.8, en;q=0.5", "fr"), ("?lang=es", "fr", "es")],
)
def test_http_answers_in_the_language_asked_for(office, query, accepted, lang):
    photo, headers = encoded(hopper()), {"accept-language": accepted}

    report = ask(office, "POST", f"/api/check{query}", photo, headers).json
    words = ask(office, "GET", f"/api/words{query}", headers=headers, as_owner=False).json

    assert report["lang"] == words["lang"] == lang
    assert [f["advice"] for f in report["findings"]] == [
        f.advice for f in passframe.check(photo, lang=lang).findings
    ]
    assert ("Pass" in words["texts"]) is (lang != "en")


def test_an_unknown_language_is_refused_with_the_known_ones(office):
    assert ask(office, "POST", "/api/check?lang=de", encoded(hopper())).reason == "UNKNOWN_LANGUAGE"
    assert ask(office, "GET", "/api/words?lang=de").reason == "UNKNOWN_LANGUAGE"
    with pytest.raises(grpc.RpcError, match="en, ar, es, fr"):
        office.analyzer.Analyze(analyzer_pb2.AnalyzeRequest(photo=encoded(hopper()), lang="de"))


@pytest.mark.parametrize("operation", ["check", "crop", "export"])
def test_an_offices_profile_is_served_by_name_and_cannot_pose_as_another(office, tmp_path, operation):
    (file := tmp_path / "photo.jpg").write_bytes(encoded(hopper()[:, ::-1]))
    expected = by_python(file, operation, office.folder / "Badge.toml")

    assert by_grpc(office, file, operation, "badge") == by_http(office, file, operation, "badge") == expected
    assert "frontal_pose" in expected[1]
    assert expected[4] != load_profile("schengen").rules_sha256


def test_the_page_lists_an_offices_profile_under_its_files_name(office):
    titles = {
        profile["name"]: profile["title"] for profile in ask(office, "GET", "/api/setup").json["profiles"]
    }

    assert titles["badge"] == "Staff badge" != titles["schengen"]


def test_a_strict_crop_of_a_failing_photo_writes_nothing(tmp_path):
    (file := tmp_path / "photo.jpg").write_bytes(large(portrait()[0]))

    result = run("crop", file, "-o", tmp_path / "crop.jpg", "--strict")

    assert (result.exit_code, (tmp_path / "crop.jpg").exists()) == (1, False)
    assert "do not smile" in result.stdout


@pytest.mark.parametrize(("release", "format"), [("", 0), ("9.0.0", 99)])
def test_a_detection_of_another_format_is_refused(office, release, format):
    detection = office.detector.Detect(detector_pb2.DetectRequest(photo=encoded(hopper()))).detection
    assert detection.release == version("passframe")
    detection.release, detection.format = release, format

    with pytest.raises(grpc.RpcError) as refused:
        office.analyzer.Analyze(analyzer_pb2.AnalyzeRequest(detection=detection))

    assert refused.value.code() is grpc.StatusCode.INVALID_ARGUMENT
    assert "would misread" in refused.value.details()
    assert release in refused.value.details()
