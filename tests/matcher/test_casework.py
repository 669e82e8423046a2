"""Holds, cases, merges and the journal, on real photos and both stores."""

import hashlib
import json

import numpy as np
import pytest

from passframe import Gallery
from passframe.common.caller import Caller, Role, acting_as
from passframe.services.matcher.sample import FACE_ONLY
from tests.matcher.faces import collins, grace
from tests.matcher.records import files_holding
from tests.matcher.test_gallery import digests, reason, sha256
from tests.support import encoded, hopper


def filled(location):
    gallery = Gallery(location)
    gallery.enroll_many([(grace(), "hopper"), (collins(), "collins")])
    return gallery


@pytest.fixture
def gallery(tmp_path):
    return filled(tmp_path / "gallery")


@pytest.fixture
def on_each_store(new_location):
    return filled(new_location())


def actions(gallery, person=None):
    return [entry.action for entry in gallery.history(person)]


def clerk(*roles):
    return acting_as(Caller("token:clerk", frozenset(map(Role, roles))))


def refer(gallery, photo, person, **options):
    return gallery.enroll(photo, person, unless_duplicate=True, refer=True, **options).case_id


@pytest.mark.parametrize(("choice", "status"), [("add", "added"), ("replace", "replaced")])
def test_a_face_unlike_the_ids_own_is_held_until_someone_overrules(gallery, choice, status):
    held = gallery.enroll(collins(70), "hopper", if_enrolled=choice)

    assert (held.status, held.hold, held.own.id) == ("held", "unlike", "hopper")
    assert digests(gallery, "hopper") == sha256(grace())
    with clerk("enroll", "search", "delete"):
        assert (
            reason(gallery.enroll, collins(70), "hopper", if_enrolled=choice, overrule=True)
            == "ROLE_REQUIRED"
        )
    assert gallery.enroll(collins(70), "hopper", if_enrolled=choice, overrule=True).status == status
    assert actions(gallery, "hopper") == ["enroll", "hold", "read", "overrule", choice]


def test_two_strangers_under_one_id_of_a_list_do_not_become_one_person(gallery):
    results = gallery.enroll_many([(grace(50), "x"), (collins(50), "x"), (grace(60), "x")])

    assert [result.status for result in results] == ["enrolled", "held", "added"]


def test_once_one_photo_of_an_applicant_is_held_as_a_duplicate_none_is_stored(gallery):
    gallery.delete("collins")
    results = gallery.enroll_many([(grace(50), "x"), (collins(50), "x")], unless_duplicate=True)

    assert [result.status for result in results] == ["held", "held"]


def test_a_caller_who_may_not_search_is_told_nothing_but_that_the_photo_is_held(gallery):
    with clerk("enroll"):
        held = gallery.enroll(collins(70), "hopper", if_enrolled="add")

    assert (held.status, held.hold, held.own, held.search, held.warnings) == ("held", None, None, None, ())


def test_a_repeated_list_brings_back_nothing_that_was_removed(on_each_store):
    gallery, listed = on_each_store, [(grace(), "hopper"), (grace(70), "hopper"), (collins(), "collins")]
    second = gallery.enroll_many(listed)[1]
    gallery.delete_photo("hopper", second.photo_id)
    gallery.delete("collins")

    again = gallery.enroll_many(listed, skip_deleted=True)

    assert [(each.status, each.hold) for each in again] == [("unchanged", None), *[("held", "deleted")] * 2]
    assert [each.status for each in gallery.enroll_many(listed)] == ["unchanged", "added", "enrolled"]


def test_a_repeated_replacement_keeps_all_its_photos(gallery):
    for _ in range(2):
        for _ in gallery.enroll_each(
            [(grace(50), "hopper"), (grace(), "hopper")], if_enrolled="replace", skip_deleted=True
        ):
            pass
        assert digests(gallery, "hopper") == sha256(grace(50), grace())


def test_a_photo_is_removed_alone_but_never_the_last(gallery):
    first = gallery.get("hopper").photos[0].photo_id
    second = gallery.enroll(grace(70), "hopper", if_enrolled="add").photo_id
    assert gallery.identify(grace()).candidates[0].photo_id == first

    assert [photo.photo_id for photo in gallery.delete_photo("hopper", first).photos] == [second]
    assert reason(gallery.delete_photo, "hopper", first) == "PHOTO_NOT_FOUND"
    assert reason(gallery.delete_photo, "hopper", second) == "LAST_PHOTO"


def test_enrolling_a_detection_keeps_the_files_hash(gallery, detector):
    gallery.enroll(detector.detect(grace(70), FACE_ONLY), "again")

    assert digests(gallery, "again") == sha256(grace(70))


def test_different_people_is_remembered_also_after_a_merge(on_each_store):
    gallery = on_each_store
    gallery.enroll(grace(70), "twin")
    [pair] = gallery.duplicates()
    assert gallery.duplicates() == [pair]

    decided = gallery.decide(pair.case_id, "different_people", note="Twins")

    assert gallery.duplicates() == []
    assert list(gallery.cases("different_people")) == [decided] == list(gallery.cases())
    assert gallery.enroll(grace(60), "twin", if_enrolled="add", unless_duplicate=True).status == "added"
    assert reason(gallery.merge, "twin", "hopper") == "MERGE_HELD"
    gallery.enroll(grace(50), "married")
    gallery.merge("twin", "married")
    assert gallery.duplicates() == []


def test_a_decision_can_be_repeated_but_is_changed_only_by_overruling(gallery):
    gallery.enroll(grace(70), "twin")
    [pair] = gallery.duplicates()
    first = gallery.decide(pair.case_id, "different_people")

    assert gallery.decide(pair.case_id, "different_people") == first
    assert reason(gallery.decide, pair.case_id, "same_person") == "CASE_DECIDED"
    assert gallery.decide(pair.case_id, "same_person", overrule=True).state == "same_person"
    assert actions(gallery, "twin").count("decide") == 2


@pytest.mark.parametrize(
    ("state", "options", "expected"),
    [
        ("open", {}, "BAD_CASE_STATE"),
        ("maybe", {}, "BAD_CASE_STATE"),
        ("different_people", {"merge_into": "hopper"}, "BAD_MERGE"),
        ("same_person", {"merge_into": "collins"}, "BAD_MERGE"),
        ("same_person", {"note": "é" * 1001}, "BAD_NOTE"),
    ],
)
def test_an_unclear_decision_changes_nothing(gallery, state, options, expected):
    gallery.enroll(grace(70), "twin")
    [pair] = gallery.duplicates()

    assert reason(gallery.decide, pair.case_id, state, **options) == expected
    assert gallery.case(pair.case_id).state == "open"


def test_the_same_person_is_merged_and_a_delete_then_erases_both_ids(gallery, tmp_path):
    gallery.enroll(grace(70), "an alias")
    [pair] = gallery.duplicates()

    gallery.decide(pair.case_id, "same_person", merge_into="hopper", note="One signature")

    assert sorted(gallery.ids()) == ["collins", "hopper"]
    assert sorted(digests(gallery, "hopper")) == sorted(sha256(grace(), grace(70)))
    assert reason(gallery.decide, pair.case_id, "different_people", overrule=True) == "CASE_DECIDED"
    gallery.delete("hopper")
    assert not files_holding(tmp_path / "gallery", b"hopper", b"an alias", b"One signature")
    assert actions(gallery, "an alias") == ["enroll", "open_case", "decide", "merge"]


def test_unlike_faces_are_merged_only_by_overruling(gallery):
    assert reason(gallery.merge, "collins", "hopper") == "MERGE_HELD"
    assert reason(gallery.merge, "hopper", "hopper") == "BAD_MERGE"
    assert len(gallery.merge("collins", "hopper", overrule=True).photos) == 2
    assert actions(gallery, "collins") == ["enroll", "overrule", "merge"]


@pytest.mark.parametrize(
    ("state", "into", "status", "photos"),
    [
        ("different_people", "", "enrolled", {"new": 1, "hopper": 1}),
        ("same_person", "", None, {"hopper": 1}),
        ("same_person", "hopper", "added", {"hopper": 2}),
    ],
)
def test_a_referred_application_is_finished_by_the_decision(on_each_store, state, into, status, photos):
    gallery = on_each_store
    case_id = refer(gallery, grace(70), "new")
    waiting = gallery.case(case_id)
    assert refer(gallery, grace(70), "new") == case_id
    assert (waiting.kind, waiting.second_jpeg) == ("application", gallery.get("hopper").photos[0].jpeg)
    assert waiting.first_jpeg not in (b"", waiting.second_jpeg)

    assert gallery.decide(case_id, state, merge_into=into).photo_status == status

    assert {person: len(digests(gallery, person)) for person in gallery.ids()} == photos | {"collins": 1}
    assert gallery.case(case_id).first_jpeg == (waiting.first_jpeg if status else b"")
    assert gallery.duplicates() == []


def test_an_application_is_cleared_of_each_suspect_in_turn(gallery):
    gallery.enroll(grace(50), "alias")

    first = gallery.decide(refer(gallery, grace(70), "new"), "different_people")

    [second] = gallery.cases("open")
    assert (first.photo_status, "new" in gallery) == ("held", False)
    assert {first.second_id, second.second_id} == {"alias", "hopper"}
    assert gallery.decide(second.case_id, "different_people").photo_status == "enrolled"


@pytest.mark.parametrize(
    ("state", "kept"), [("same_person", collins(70)), ("different_people", grace())], ids="ab"
)
def test_a_referred_replacement_happens_only_for_the_same_person(gallery, state, kept):
    held = gallery.enroll(collins(70), "hopper", if_enrolled="replace", refer=True)

    gallery.decide(held.case_id, state)

    assert digests(gallery, "hopper") == sha256(kept)


def test_a_photo_that_is_referred_again_is_stored_as_was_last_asked(gallery):
    case_id = gallery.enroll(collins(70), "hopper", if_enrolled="replace", refer=True).case_id
    assert gallery.case(case_id).replaces

    assert gallery.enroll(collins(70), "hopper", if_enrolled="add", refer=True).case_id == case_id
    assert not gallery.case(case_id).replaces
    assert gallery.decide(case_id, "same_person").photo_status == "added"


def test_a_rejected_photo_is_not_said_to_wait_for_an_officer(gallery):
    gallery.decide(refer(gallery, grace(50), "x"), "same_person")

    assert reason(refer, gallery, grace(50), "x") == "CASE_DECIDED"
    assert actions(gallery, "x") == ["refer", "decide", "hold"]


def test_a_referred_photo_that_is_stored_anyway_becomes_a_case_of_two_ids(on_each_store):
    gallery = on_each_store
    refer(gallery, grace(50), "x")
    gallery.enroll(grace(50), "x")

    [case] = gallery.cases()
    assert (case.kind, case.state, case.first_id, case.second_id) == ("duplicate", "open", "hopper", "x")


def test_a_removed_photo_is_not_left_in_the_case_that_it_was_once_held_in(gallery):
    gallery.enroll(collins(70), "hopper", if_enrolled="add", refer=True)
    stored = gallery.enroll(collins(70), "hopper", if_enrolled="add", overrule=True)
    gallery.delete_photo("hopper", stored.photo_id)

    assert not list(gallery.cases())


def test_each_referred_photo_of_an_applicant_is_kept_once_it_is_cleared(gallery):
    held = gallery.enroll_many([(grace(50), "x"), (grace(60), "x")], unless_duplicate=True, refer=True)

    decided = [gallery.decide(each.case_id, "different_people") for each in held]
    assert [case.photo_status for case in decided] == ["enrolled", "added"]


@pytest.mark.parametrize(("leaving", "staying"), [("x", "hopper"), ("hopper", "x")])
def test_a_waiting_application_follows_a_merge_and_erases_nothing(gallery, leaving, staying):
    gallery.enroll(grace(50), "x")
    refer(gallery, grace(60), "x", if_enrolled="replace")
    gallery.merge(leaving, staying)

    [case] = gallery.cases("open")
    assert (case.first_id, case.second_id, case.replaces) == (staying, staying, False)
    gallery.decide(case.case_id, "same_person")
    assert leaving not in gallery
    assert len(gallery.get(staying).photos) == 3


@pytest.mark.parametrize(("reused", "shown"), [("a", (False, True)), ("x", (True, False))])
def test_a_merged_case_does_not_show_whoever_is_given_the_freed_id(gallery, reused, shown):
    gallery.enroll(grace(50), reused)
    [pair] = gallery.duplicates()
    gallery.decide(pair.case_id, "same_person", merge_into="hopper")
    gallery.enroll(collins(70), reused)

    case = gallery.case(pair.case_id)
    assert (bool(case.first_jpeg), bool(case.second_jpeg)) == shown


def test_a_poor_photo_is_stored_once_an_officer_has_seen_it(gallery):
    gallery.delete("hopper")
    small = encoded(np.ascontiguousarray(hopper()[::4, ::4]))

    case = gallery.decide(refer(gallery, small, "new"), "different_people")

    assert (case.decision, case.photo_status) == ("no_match", "enrolled")


def test_deleting_an_applicant_erases_the_held_photo(gallery, tmp_path):
    face = gallery.case(refer(gallery, grace(70), "an applicant")).first_jpeg

    assert gallery.delete("an applicant").deleted == ("an applicant",)
    assert not files_holding(tmp_path / "gallery", b"an applicant", face[-200:])


def test_paging_through_the_queue_skips_no_case_while_others_are_decided(gallery):
    gallery.enroll_many([(grace(50), "a"), (grace(60), "b")])
    expected = [pair.case_id for pair in gallery.duplicates()]

    seen, token = [], ""
    for _ in expected:
        [case], token = gallery.case_page("open", token, 1)
        seen.append(gallery.decide(case.case_id, "same_person").case_id)

    assert (seen, token) == (expected, "")


def test_the_journal_says_who_searched_read_and_changed(on_each_store):
    gallery = on_each_store
    with clerk("search", "enroll", "delete"):
        gallery.identify(grace(70))
        next(gallery.identify_in_stages(grace(70)))
        gallery.verify(grace(70), "hopper")
        gallery.get("hopper")
        gallery.enroll(grace(70), "hopper", if_enrolled="add", verdict="icao fail: glasses")
        gallery.delete("hopper")

    first, *later = gallery.history("hopper")

    assert first.actor.startswith("user:")
    assert [(entry.actor, entry.action, entry.ids) for entry in later] == [
        ("token:clerk", action, ("hopper",))
        for action in ("search", "preliminary_search", "verify", "read", "add", "delete")
    ]
    assert (later[0].detail["decision"], later[4].detail["verdict"]) == ("match", "icao fail: glasses")
    assert gallery.history_page("hopper", "", 2)[0] + gallery.history_page("hopper", "2", 9)[0] == [
        first,
        *later,
    ]


def test_the_journal_can_be_verified_from_its_lines_alone(gallery):
    previous = []
    for entry in gallery.history():
        fields = json.loads(entry.line)
        unhashed = entry.line.replace(fields["hash"], "")

        assert (fields["previous"], fields["hash"]) == (
            previous,
            hashlib.sha256(unhashed.encode()).hexdigest(),
        )
        previous = [fields["hash"]]
    assert actions(gallery) == ["create", "enroll", "enroll"]
