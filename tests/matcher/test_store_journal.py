"""What every store promises of its journal, its cases, and its memory of what was removed."""

import hashlib
import json
from concurrent.futures import ThreadPoolExecutor

import msgspec
import pytest

from passframe.common.errors import BadInputError
from passframe.services.matcher.stores import copy_store, open_store
from passframe.services.matcher.stores.checking import check_gallery
from passframe.services.matcher.stores.journal import Event
from passframe.services.matcher.stores.store import Change
from tests.matcher.records import (
    DIMENSION,
    ENCODER,
    add,
    case,
    commit,
    everything,
    record,
    remove,
    whole_journal,
)


@pytest.fixture
def location(new_location):
    return new_location()


@pytest.fixture
def store(location):
    return open_store(location, ENCODER)


def test_the_history_of_a_deleted_person_tells_who_did_what_without_their_id(store, location):
    photo = record("ann")
    commit(
        store,
        add=[photo],
        events=[Event("enrol", "clerk", ("ann",), (photo.digest,), {"decision": "no_match"})],
    )
    store.log([Event("search", "officer", ("bob", "ann")), Event("search", "officer", ("bob",))])
    commit(store, remove=["ann"], events=[Event("delete", "chief", ("ann",))])

    history = open_store(location).history("ann")

    assert [(each.number, each.actor, each.action) for each in history] == [
        (1, "clerk", "enrol"),
        (2, "officer", "search"),
        (4, "chief", "delete"),
    ]
    assert history[0].photos == (store.pseudonyms.photo(photo.digest),)
    assert history[0].detail == {"decision": "no_match"}
    assert not any(trace in msgspec.json.encode(history) for trace in (b'"ann"', photo.digest.hex().encode()))


def test_two_galleries_give_one_person_different_pseudonyms(store, new_location):
    assert store.pseudonyms.person("ann") != open_store(new_location(), ENCODER).pseudonyms.person("ann")


def test_an_auditor_can_check_the_chain_with_json_and_sha256_alone(store):
    store.log([Event("search", "Zoë", detail={"distance": 0.1 * number}) for number in range(3)])
    previous = []
    for entry in map(json.loads, map(msgspec.json.encode, whole_journal(store))):
        text = json.dumps(entry | {"hash": ""}, separators=(",", ":"), ensure_ascii=False)
        assert (entry["previous"], entry["hash"]) == (previous, hashlib.sha256(text.encode()).hexdigest())
        previous = [entry["hash"]]


@pytest.mark.parametrize("size", [1, 4, 9, 100])
def test_the_journal_comes_in_pages_from_any_number(store, size):
    assert store.journal("", size) == ([], "")
    store.log([Event("search", "x" * number) for number in range(9)])

    assert [entry.number for entry in whole_journal(store, size)] == list(range(1, 10))
    assert [entry.number for entry in store.journal("7", 5)[0]] == [8, 9]
    assert store.journal("9", 5) == store.journal("99", 5) == ([], "")
    with pytest.raises(BadInputError, match="page token"):
        store.journal("-1", size)


def test_no_change_escapes_the_journal_and_what_changes_nothing_adds_nothing(store):
    commit(store, add=[record("ann"), record("bob")], events=[Event("enrol", "clerk", ("ann",))])
    remove(store, "nobody")

    assert [(each.action, each.actor) for each in store.history("bob")] == [("change", "clerk")]
    assert store.journal_length() == 2


def test_a_refused_change_leaves_no_entry(store):
    with pytest.raises(BadInputError):
        commit(
            store,
            add=[record("ann", template=[1e20] * DIMENSION)],
            events=[Event("enrol", "clerk", ("ann",))],
        )

    assert whole_journal(store) == []


def test_an_event_about_thousands_is_in_the_history_of_each(store):
    store.log([Event("list", "clerk", tuple(map(str, range(2000))))])

    assert [len(store.history(person)) for person in ("0", "255", "256", "1999", "2000")] == [1, 1, 1, 1, 0]


def test_writers_at_once_lose_no_entry_and_take_turns_at_changes(store, location):
    def work(worker):
        own = open_store(location)
        for turn in range(3):
            own.log([Event("search", f"{worker}.{turn}")])
            own.update(lambda: Change(add=[record(f"p{own.count_people()}", worker)]))

    with ThreadPoolExecutor() as pool:
        list(pool.map(work, range(3)))

    assert (store.count_people(), store.count_photos(), len(whole_journal(store, 2))) == (9, 9, 18)
    assert check_gallery(location).damage == ()


def test_a_photo_can_be_removed_alone_and_the_person_goes_with_the_last(store):
    photos = [record("ann", number) for number in range(2)]
    add(store, photos[0], record("bob"), photos[1])
    names = [store.pseudonyms.person(person) for person in ("ann", "nobody")]

    commit(store, remove_photos=[("ann", photos[0].digest), ("bob", photos[1].digest)])
    assert [each.digest for each in store.records(["ann"])] == [photos[1].digest]
    assert (store.count_people(), store.page("", 9)) == (2, (["ann", "bob"], ""))
    assert store.ids_of([*names, '"']) == {names[0]: "ann"}

    commit(store, remove_photos=[("ann", photos[1].digest)])
    assert (store.count_people(), store.page("", 9)[0], store.ids_of(names)) == (1, ["bob"], {})


def test_what_was_deleted_merged_away_or_replaced_is_remembered(store):
    ann, bob, cy = map(record, ("ann", "bob", "cy"))
    add(store, ann, bob, cy)
    remove(store, "ann", "nobody")
    commit(store, remove_photos=[("bob", bob.digest)], add=[bob._replace(id="cy")])
    commit(store, remove_photos=[("cy", cy.digest)])

    asked = [
        (person, digest)
        for person in ("ann", "bob", "cy", "nobody")
        for digest in (None, ann.digest, cy.digest)
    ]
    assert store.were_removed(asked) == {("ann", None), ("ann", ann.digest), ("bob", None), ("cy", cy.digest)}


def test_cases_queue_by_rank_and_a_decision_replaces_its_case(store):
    far, near = case(store, "ann", "bob", rank=0.9), case(store, "new", "bob", rank=0.1, portrait=b"a face")
    commit(store, cases=[far, near])
    assert store.case_ids(is_open=True) == [near.id, far.id]
    assert store.cases([far.id, "0" * 16, '"', near.id], portraits=True) == [far, near]
    assert store.cases([near.id])[0].portrait == b""

    decided = case(store, "new", "bob", is_open=False, rank=0.1, content=b"different people")
    commit(store, cases=[decided], events=[Event("decide", "officer", ("new", "bob"))])
    assert (store.case_ids(is_open=True), store.case_ids(is_open=False)) == ([far.id], [near.id])
    assert (store.case_ids(people=["new"]), store.case_ids(people=[])) == ([near.id], [])
    assert store.cases([near.id], portraits=True) == [decided]
    assert store.history("new")[-1].cases == (near.id,)


def test_cases_go_with_a_deleted_person_but_not_with_a_photo(store):
    add(store, *map(record, ("ann", "bob", "cy")))
    cases = [
        case(store, *pair) for pair in (("ann", "bob"), ("bob", "cy"), ("applicant", "cy"), ("cy", "di"))
    ]
    commit(store, cases=cases)

    commit(
        store,
        remove=["ann", "applicant"],
        remove_photos=[("cy", record("cy").digest)],
        remove_cases=[cases[3].id],
    )

    assert store.cases([each.id for each in cases]) == [cases[1]]


def test_a_copy_is_the_gallery_at_one_moment_though_it_changes_meanwhile(store, new_location, tmp_path):
    add(store, *map(record, ("ann", "bob", "cy")))
    commit(store, cases=[case(store, "ann", "bob"), case(store, "new", "cy", portrait=b"a face")])
    copying = copy_store(store, tmp_path / "copy")
    next(copying)
    remove(store, "ann")
    add(store, record("bob", 1), record("di"))
    list(copying)
    list(copy_store(open_store(tmp_path / "copy"), back := new_location()))

    assert everything(open_store(tmp_path / "copy")) == everything(open_store(back)) == everything(store)
    remove(open_store(back), "bob")
    assert [each.number for each in open_store(back).history("bob")] == [1, 4, 5]


def test_a_whole_gallery_passes_its_check_and_is_saved_whole(store, location, tmp_path):
    add(store, *map(record, ("ann", "bob", "cy")))
    commit(store, cases=[case(store, "ann", "bob"), case(store, "bob", "cy")])
    remove(store, "ann")

    found = check_gallery(location, tmp_path / "saved")

    assert (found.photos, found.cases, found.entries, found.damage) == (2, 1, 3, ())
    assert found.journal_head == whole_journal(store)[-1].hash
    saved = everything(open_store(tmp_path / "saved"))
    assert saved["journal"].pop().action == "salvage"
    assert saved == everything(store)
