"""MatcherService in a real server, through the Python client, the CLI and the bare stub."""

import json
import subprocess
import sys

import grpc
import pytest

import passframe
from passframe import Gallery, Remote
from passframe.common.detection import DetectOptions
from passframe.common.errors import (
    BadInputError,
    ConflictError,
    ForbiddenError,
    NotFoundError,
    UnauthenticatedError,
)
from passframe.common.serving import wire
from passframe.services.matcher.sample import FACE_ONLY
from passframe.v1 import matcher_pb2 as pb
from passframe.v1.matcher_pb2_grpc import MatcherServiceStub
from tests.matcher.faces import BLANK, collins, grace
from tests.matcher.records import files_holding
from tests.servers import Served
from tests.support import hopper

TOKENS = {
    role: f"{role}-0123456789abcdef" for role in ("search", "enroll", "delete", "clerk", "officer", "all")
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("served") / "gallery"


@pytest.fixture(scope="module")
def served(folder):
    tokens = folder.parent / "tokens"
    roles = {role: role for role in TOKENS} | {
        "clerk": "search,enroll,delete",
        "officer": "search,overrule name=Officer 2",
        "all": "search,enroll,delete,overrule",
    }
    tokens.write_text("".join(f"{TOKENS[name]} {granted}\n" for name, granted in roles.items()))
    with Served("detector", "matcher", "--gallery", folder, "--workers=1", "--tokens-file", tokens) as server:
        yield server


def client(served, role):
    return Gallery(matcher=Remote(served.address["matcher"], TOKENS.get(role)))


@pytest.fixture
def gallery(served):
    gallery = client(served, "all")
    gallery.delete(*gallery.ids())
    gallery.enroll_many([(grace(), "hopper"), (collins(), "collins")])
    return gallery


def test_the_service_answers_as_the_folder_does_to_a_second_process(gallery, folder):
    gallery.enroll(grace(quality=60), "twin")
    local = Gallery(folder)

    assert gallery.identify(grace(quality=70)) == local.identify(grace(quality=70))
    assert gallery.identify_id("twin") == local.identify_id("twin")
    assert gallery.duplicates() == local.duplicates() != []
    assert gallery.get("hopper") == local.get("hopper")
    assert gallery.stats() == local.stats()
    assert list(gallery.ids()) == ["hopper", "collins", "twin"]


def test_a_case_is_worked_through_the_service_under_each_callers_name(gallery, served, folder):
    held = client(served, "clerk").enroll(grace(70), "new", unless_duplicate=True, refer=True, verdict="pass")
    local, officer = Gallery(folder), client(served, "officer")
    assert officer.case(held.case_id) == local.case(held.case_id)

    decided = officer.decide(held.case_id, "different_people", note="Twins")

    assert (held.hold, decided.decided_by, decided.photo_status) == (
        "duplicate",
        "token:Officer 2",
        "enrolled",
    )
    assert list(officer.cases("different_people")) == list(local.cases()) == [decided]
    assert list(officer.history("new")) == list(local.history("new"))
    assert list(officer.history("new"))[-1].detail["verdict"] == "pass"
    assert gallery.merge("new", "hopper", overrule=True) == local.get("hopper", faces=False)
    assert len(gallery.delete_photo("hopper", held.photo_id).photos) == 1


def test_a_token_that_may_not_search_is_not_told_why_a_photo_is_held(gallery, served):
    told, untold = (
        client(served, role).enroll(collins(70), "hopper", if_enrolled="add") for role in ("clerk", "enroll")
    )

    assert (told.status, told.hold, told.own.id) == ("held", "unlike", "hopper")
    assert (untold.status, untold.hold, untold.own) == ("held", None, None)


def test_lists_of_ids_and_renewals_are_answered_as_in_the_folder(gallery, folder):
    local, among = Gallery(folder), {"among": ["collins"], "review_rate": 0.9}

    assert gallery.verify(grace(70), "hopper") == local.verify(grace(70), "hopper")
    assert list(gallery.identify_in_stages(grace(), **among)) == [local.identify(grace(), **among)]
    assert gallery.identify_many([grace()] * 2, **among) == [local.identify(grace(), **among)] * 2
    assert gallery.identify_id("hopper", **among) == local.identify_id("hopper", **among)


def test_the_service_sees_another_process_enrol_and_delete(gallery, folder):
    Gallery(folder).enroll(collins(quality=60), "elsewhere")
    assert gallery.identify(collins(quality=60)).candidates[0].id == "elsewhere"

    Gallery(folder).delete("elsewhere")
    assert gallery.identify(collins(quality=60)).candidates[0].id == "collins"


def test_identify_streams_a_preliminary_result_then_the_final_one_and_times_both(gallery, served):
    def count(result):
        return served.metric("matcher", "passframe_identify_seconds_count", result=result)

    before = count("preliminary"), count("final")
    results = list(gallery.identify_in_stages(grace(quality=70)))

    assert [result.final for result in results] == [False, True]
    assert [candidate.id for candidate in results[1].candidates] == ["hopper", "collins"]
    assert (count("preliminary"), count("final")) == (before[0] + 1, before[1] + 1)
    assert served.metric("matcher", "passframe_gallery_people") == 2
    assert "hopper" not in served.metrics_text("matcher") + "".join(served.lines)


def test_verify_gives_the_distance_that_identify_does(gallery, served):
    remote = Remote(served.address["matcher"], TOKENS["enroll"])
    verified = passframe.verify(grace(), grace(quality=70), matcher=remote)

    assert verified.distance == gallery.identify(grace(quality=70)).candidates[0].distance
    with pytest.raises(BadInputError, match="Second photo"):
        passframe.verify(grace(), BLANK, matcher=remote)


def test_bulk_answers_keep_their_order_round_bad_photos(gallery, tmp_path):
    photos = [
        tmp_path / "missing.jpg",
        grace(),
        b"junk",
        collins(quality=50),
        grace(quality=50),
        BLANK,
        grace(),
    ]
    ids = ["a", "hopper", "b", "c", "collins", "d", ""]

    enrolled = gallery.enroll_many(zip(photos, ids, strict=True))
    found = gallery.identify_many(photos)

    assert [getattr(each, "status", None) or each.reason for each in enrolled] == [
        *("UNREADABLE_FILE", "unchanged", "UNREADABLE_IMAGE", "enrolled", "ID_EXISTS", "NO_FACE", "BAD_ID")
    ]
    assert isinstance(enrolled[4], ConflictError)
    assert [getattr(each, "reason", None) or each.candidates[0].id for each in found] == [
        *("UNREADABLE_FILE", "hopper", "UNREADABLE_IMAGE", "c", "hopper", "NO_FACE", "hopper")
    ]


def test_a_stream_longer_than_every_queue_is_answered_in_full(gallery):
    outcomes = gallery.enroll_many([(grace(), "hopper")] * 300)

    assert [outcome.status for outcome in outcomes] == ["unchanged"] * 300


@pytest.mark.parametrize("options", [FACE_ONLY, DetectOptions()], ids=["face only", "whole"])
def test_a_detection_serves_in_place_of_a_photo(gallery, served, detector, options):
    detection = wire.detection_to_proto(detector.detect(grace(), options))
    metadata = [("authorization", f"Bearer {TOKENS['all']}")]
    with grpc.insecure_channel(served.address["matcher"]) as channel:
        stub = MatcherServiceStub(channel)
        *_, final = stub.Identify(pb.IdentifyRequest(detection=detection), metadata=metadata)
        request = pb.EnrollRequest(id="again", detection=detection)
        statuses = [stub.Enroll(request, metadata=metadata).status for _ in range(2)]
        with pytest.raises(grpc.RpcError, match="NO_INPUT"):
            stub.Enroll(pb.EnrollRequest(id="nobody"), metadata=metadata)

    assert (final.candidates[0].id, final.candidates[0].comparison.distance) == ("hopper", 0)
    assert statuses == [pb.ENROLL_STATUS_ENROLLED, pb.ENROLL_STATUS_UNCHANGED]


def test_a_delete_has_left_the_disk_when_it_is_answered(gallery, folder):
    face = gallery.get("hopper").photos[0].jpeg

    assert gallery.delete("hopper", "nobody").missing == ("nobody",)
    assert not files_holding(folder, b"hopper", face[-200:])
    with pytest.raises(NotFoundError):
        gallery.get("hopper")


@pytest.mark.parametrize(
    ("role", "call"),
    [
        ("search", lambda gallery: gallery.enroll(grace(), "x")),
        ("search", lambda gallery: gallery.enroll_many([(grace(), "x")])),
        ("enroll", lambda gallery: gallery.delete("hopper")),
        ("enroll", lambda gallery: gallery.enroll(collins(), "hopper", if_enrolled="replace")),
        ("enroll", lambda gallery: gallery.enroll_many([(collins(), "hopper")], if_enrolled="replace")),
        ("enroll", lambda gallery: gallery.enroll(grace(), "x", unless_duplicate=True)),
        ("enroll", lambda gallery: gallery.identify(grace())),
        ("enroll", lambda gallery: gallery.identify_many([grace()])),
        ("delete", lambda gallery: gallery.get("hopper")),
        ("delete", lambda gallery: list(gallery.ids())),
        ("delete", lambda gallery: gallery.duplicates()),
        ("enroll", lambda gallery: gallery.verify(grace(), "hopper")),
        ("enroll", lambda gallery: gallery.history_page("hopper")),
        ("enroll", lambda gallery: gallery.case_page()),
        ("enroll", lambda gallery: gallery.case("0" * 16)),
        ("search", lambda gallery: gallery.delete_photo("hopper", "0" * 16)),
        ("clerk", lambda gallery: gallery.enroll(grace(), "x", overrule=True)),
        ("clerk", lambda gallery: gallery.enroll_many([(grace(), "x")], overrule=True)),
        ("clerk", lambda gallery: gallery.decide("0" * 16, "same_person")),
        ("clerk", lambda gallery: gallery.merge("hopper", "collins")),
        ("officer", lambda gallery: gallery.merge("hopper", "collins")),
        ("officer", lambda gallery: gallery.decide("0" * 16, "same_person", merge_into="hopper")),
    ],
)
def test_a_token_does_only_what_its_role_allows(served, role, call):
    with pytest.raises(ForbiddenError):
        call(client(served, role))
    with pytest.raises(UnauthenticatedError):
        call(client(served, None))


def test_the_commands_reach_a_running_matcher(gallery, served, tmp_path):
    photo = tmp_path / "Žofie.jpg"
    photo.write_bytes(grace(quality=40))

    def run(*arguments):
        command = [sys.executable, "-m", "passframe", *arguments, "--json", "--token", TOKENS["all"]]
        return json.loads(subprocess.check_output([*command, "--matcher", served.address["matcher"]]))

    assert run("enroll", photo)["status"] == "enrolled"
    assert run("identify", photo)["candidates"][0]["id"] == "Žofie"


def test_an_array_is_searched_like_a_file(gallery):
    assert gallery.identify(hopper()).candidates[0].id == "hopper"
