"""How the Milvus store makes up for having no transactions, and what it does when something fails."""

import itertools
from contextlib import contextmanager, suppress

import numpy as np
import pytest

from passframe.common.errors import ConflictError, SetupError, UnavailableError
from passframe.services.matcher.stores import copy_store, open_store
from passframe.services.matcher.stores.checking import check_gallery
from passframe.services.matcher.stores.journal import Event
from passframe.services.matcher.stores.store import Change
from tests.matcher.records import (
    ENCODER,
    FORMAT_1_RECORDS,
    add,
    brute_force,
    case,
    commit,
    comparable,
    everything,
    record,
    remove,
    whole_journal,
)
from tests.matcher.writer import Model, change_for
from tests.support import lacking

try:
    from passframe.services.matcher.stores.milvus import lease, photos, search, texts
    from passframe.services.matcher.stores.milvus.connection import Connection
    from passframe.services.matcher.stores.milvus.parameters import Parameters
except SetupError:
    lacking("pymilvus")

WRITES = ("upsert", "delete", "create_collection", "alter_collection_properties")


class Death(BaseException):
    """After it, nothing more reaches Milvus from that matcher."""


@contextmanager
def dying_before_write(count):
    call, writes = Connection.call, 0

    def mortal(connection, method, *arguments, **options):
        nonlocal writes
        writes += method in WRITES
        if writes >= count:
            raise Death
        return call(connection, method, *arguments, **options)

    with pytest.MonkeyPatch.context() as patch, suppress(Death):
        patch.setattr(Connection, "call", mortal)
        yield


@pytest.fixture
def short_lease(monkeypatch):
    monkeypatch.setattr(lease, "LEASE_SECONDS", 0)


def format_1_gallery(uri):
    connection = Connection(uri)
    Parameters(connection).keep(ENCODER)
    (collection := photos.Photos(connection)).create(photos.Description("1", ENCODER.id, photos.PUBLISHED))
    for partition in ("partition_0", "partition_1"):
        connection.call("create_partition", collection.name, partition)
    collection.add(photos.rows_for(FORMAT_1_RECORDS))
    connection.load(collection.name, "template")
    return uri


@pytest.mark.parametrize("step", ["enrol", "merge", "decide", "delete"])
def test_a_death_before_any_write_leaves_all_of_a_change_and_its_entry_or_neither(milvus, short_lease, step):
    add(survivor := open_store(uri := milvus(), ENCODER), *FORMAT_1_RECORDS)
    model, outcomes = Model.of(survivor), set()
    for count in itertools.count(1):
        victim, acknowledged = open_store(uri), False
        change = change_for(step, victim, f"{step} {count}")
        with dying_before_write(count):
            victim.update(lambda change=change: change)
            acknowledged = True

        add(survivor)
        found = Model.of(survivor)
        assert found == model.after(change) or (found == model and not acknowledged)
        outcomes.add((acknowledged, found == model))
        model = found
        if acknowledged:
            break

    assert outcomes == {(False, True), (False, False), (True, False)}  # undone, finished by another, and done
    assert check_gallery(uri).damage == ()


def test_format_1_opens_whole_however_often_its_migration_is_cut_short(milvus, short_lease):
    uri, store = format_1_gallery(milvus()), None
    for count in itertools.count(1):
        with dying_before_write(count):
            store = open_store(uri)
        if store:
            break

    found = everything(store)
    assert count > 5
    assert (found["people"], found["photos"]) == (28, comparable(FORMAT_1_RECORDS))
    assert [entry.action for entry in found["journal"]] == ["migrate"]
    assert Connection(uri).call("list_indexes", uri.rpartition("/")[2], "person")


def test_a_writer_that_was_taken_for_dead_changes_nothing(milvus, short_lease, monkeypatch):
    monkeypatch.setattr(lease, "_FRESH_SECONDS", 0)
    slow, other = open_store(uri := milvus(), ENCODER), open_store(uri)

    with pytest.raises(UnavailableError, match="took over"):
        slow.update(lambda: add(other, record("ann", 1)) or Change(add=[record("ann", 0)]))

    assert comparable(slow.records(["ann"], True)) == comparable([record("ann", 1)])
    add(slow, record("bob"))  # a slow writer whom nobody overtakes goes on
    assert slow.count_people() == 2


def test_a_writer_waits_for_a_live_one_and_then_gives_up(milvus, monkeypatch):
    monkeypatch.setattr(lease, "_PATIENCE_SECONDS", 0.2)
    holder, other = open_store(uri := milvus(), ENCODER), open_store(uri)

    with holder.locked(), pytest.raises(UnavailableError, match="busy"):
        add(other, record("ann"))
    add(other, record("ann"))


def test_entries_made_at_one_moment_share_a_number_and_the_next_names_both(milvus, monkeypatch, tmp_path):
    one, other = open_store(uri := milvus(), ENCODER), open_store(uri)
    one.log([Event("search", "first")])
    head = other.ledger.head()
    one.log([Event("search", "one")])
    with monkeypatch.context() as patch:
        patch.setattr(other.ledger, "head", lambda: head)
        other.log([Event("search", "other")])
    one.log([Event("search", "last")])
    list(copy_store(one, tmp_path / "copy"))

    entries = whole_journal(one, 1)
    assert [entry.number for entry in entries] == [1, 2, 2, 3]
    assert set(entries[3].previous) == {entry.hash for entry in entries[1:3]}
    assert whole_journal(open_store(tmp_path / "copy"), 1) == entries
    one.ledger.delete([f"entry-{2:016}-{entries[1].hash}"])
    assert [each.part for each in check_gallery(uri).damage] == ["journal"]


def test_a_check_names_someone_whose_rows_were_deleted_behind_its_back(milvus):
    add(open_store(uri := milvus(), ENCODER), record("ann"), record("bob"))
    collection = photos.Photos(Connection(uri))
    collection.remove([row["key"] for row in collection.rows_of(["ann"])])

    assert [(each.id, each.lost) for each in check_gallery(uri).damage] == [("ann", True)]


def test_a_gallery_without_its_ledger_is_damaged_and_not_started_afresh(milvus):
    store = open_store(uri := milvus(), ENCODER)
    Connection(uri).call("drop_collection", store.ledger.name)

    with pytest.raises(SetupError, match="ledger is damaged"):
        open_store(uri, ENCODER)


def test_a_copy_replaces_an_unfinished_one_which_then_stops(milvus, tmp_path):
    add(source := open_store(tmp_path, ENCODER), record("ann"), record("bob"))
    next(first := copy_store(source, uri := milvus()))
    remove(source, "ann")
    list(copy_store(source, uri))

    with pytest.raises(ConflictError, match="Another copy"):
        list(first)
    assert everything(open_store(uri)) == everything(source)


def test_collections_that_a_restart_left_released_are_loaded_again(milvus):
    add(store := open_store(uri := milvus(), ENCODER), ann := record("ann"))
    connection = Connection(uri)
    for name in (connection.gallery, store.ledger.name):
        connection.call("release_collection", name)

    assert store.nearest(ENCODER.id, ann.template[None], 1) == [brute_force([ann], ann.template, 1)]
    assert store.count_people() == 1


def test_long_lists_of_cases_and_of_people_come_in_several_calls(milvus, monkeypatch):
    monkeypatch.setattr(texts, "_RANGE_AT_ONCE", 3)
    monkeypatch.setattr(texts, "_PREFIXES_AT_ONCE", 4)
    store, people = open_store(milvus(), ENCODER), [f"p{number}" for number in range(10)]
    cases = [case(store, person, "all", rank=rank) for rank, person in enumerate(people)]
    commit(store, cases=cases)

    assert store.case_ids() == store.case_ids(people=["all"]) == [each.id for each in cases]
    assert store.case_ids(people=people[1:]) == [each.id for each in cases[1:]]


def test_many_probes_are_split_so_that_no_answer_is_too_large(milvus, monkeypatch):
    add(store := open_store(milvus(), ENCODER), *FORMAT_1_RECORDS)
    probes = np.array([each.template for each in FORMAT_1_RECORDS[:7]])
    call, hits = Connection.call, []

    def counting(connection, method, name, batch, **options):
        hits.append(len(batch) * options["limit"])
        return call(connection, method, name, batch, **options)

    monkeypatch.setattr(Connection, "call", counting)
    monkeypatch.setattr(search, "_hits_that_fit", lambda _: 40)

    assert store.nearest(ENCODER.id, probes, 3) == [
        brute_force(FORMAT_1_RECORDS, probe, 3) for probe in probes
    ]
    assert hits == [28, 28, 28, 14]
