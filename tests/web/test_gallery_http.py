"""The gallery's HTTP calls, and the quality call, as a program makes them."""

import json
from urllib.parse import quote

import msgspec
import pytest

import passframe
from tests.support import astronaut, encoded, hopper
from tests.web.support import ask

ODD_ID = "Hopper, G. 100% é"


@pytest.fixture(autouse=True)
def people(gallery):
    gallery.enroll(hopper(), ODD_ID)
    gallery.enroll(astronaut(), "eileen")


def test_a_renewal_is_verified_against_its_id(served, gallery):
    photo = encoded(hopper()[9:])
    own, other = (
        ask(served, "POST", "/api/verify", photo, {"passframe-id": quote(id)}) for id in (ODD_ID, "eileen")
    )

    assert (own.json["decision"], other.json["decision"]) == ("match", "no_match")
    assert own.json["distance"] == gallery.identify(photo).candidates[0].distance


@pytest.mark.parametrize("among", [["eileen"], [ODD_ID, "eileen"]])
def test_a_search_keeps_to_its_list_of_ids(served, among):
    header = {"passframe-among": ", ".join(map(quote, among))}
    answer = ask(served, "POST", "/api/identify", encoded(hopper()[9:]), header)

    final = json.loads(answer.content.splitlines()[-1])
    assert [candidate["id"] for candidate in final["candidates"]] == among


@pytest.mark.parametrize(("among", "status"), [("", 400), ("eileen,nobody", 404)])
def test_a_list_that_is_empty_or_names_a_stranger_is_refused(served, among, status):
    answer = ask(served, "POST", "/api/identify", encoded(hopper()), {"passframe-among": among})

    assert answer.status == status


def test_people_are_listed_a_page_at_a_time(served):
    first = ask(served, "GET", "/api/people?page_size=1").json
    second = ask(
        served, "GET", "/api/people?page_size=1", headers={"passframe-page": first["next_page"]}
    ).json

    assert sorted(first["ids"] + second["ids"]) == [ODD_ID, "eileen"]


def test_quality_is_the_same_in_process_over_grpc_and_over_http(served):
    photo = encoded(hopper())
    local = passframe.quality(photo)

    assert passframe.quality(photo, analyzer=served.address["analyzer"]) == local
    assert msgspec.convert(ask(served, "POST", "/api/quality", photo).json, passframe.Quality) == local
