"""What a folder gallery promises beyond the stores' contract."""

import importlib.util
import os
import shutil
import stat
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import lmdb
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from passframe.common.errors import PassframeError, SetupError
from passframe.services.matcher.stores import copy_store, open_store
from passframe.services.matcher.stores.checking import check_gallery
from passframe.services.matcher.stores.folder import search, tag_index
from passframe.services.matcher.stores.journal import Event
from passframe.services.matcher.stores.pseudonyms import Pseudonyms
from passframe.services.matcher.stores.store import id_pages
from tests.matcher.records import (
    ENCODER,
    OTHER_ENCODER,
    add,
    brute_force,
    bytes_in,
    case,
    commit,
    comparable,
    everything,
    files_holding,
    nearest_to,
    other_templates,
    record,
    remove,
    whole_journal,
)
from tests.support import lacking

PEOPLE = [f"p{number}" for number in range(600)]


@pytest.fixture
def folder(tmp_path):
    add(open_store(tmp_path / "gallery", ENCODER), *map(record, PEOPLE))
    return tmp_path / "gallery"


def test_a_later_format_is_refused_by_name(folder):
    with lmdb.open(str(folder), max_dbs=3) as database, database.begin(write=True) as transaction:
        transaction.put(b"format", b"3", db=database.open_db(b"meta", transaction))
        transaction.put(b"state", b"something new", db=database.open_db(b"meta", transaction))
    (folder / "seal.bin").write_bytes(b"something new")

    with pytest.raises(SetupError, match="format 3"):
        open_store(folder, ENCODER)


def test_only_the_owner_can_read_a_gallery_or_its_copy(folder, tmp_path):
    list(copy_store(open_store(folder), tmp_path / "copy"))

    for each in (folder, tmp_path / "copy"):
        assert stat.S_IMODE(each.stat().st_mode) == 0o700
        assert {stat.S_IMODE(path.stat().st_mode) for path in each.iterdir()} == {0o600}


@pytest.mark.parametrize("harm", ["remove", "empty", "halve", "scramble", "zero"])
@pytest.mark.parametrize(
    "name", ["data.mdb", "faces.bin", "photo-rows.bin", "journal.bin", "templates-*", "encoder-*"]
)
def test_a_damaged_file_is_reported_and_never_taken_for_a_smaller_gallery(folder, tmp_path, name, harm):
    [path] = folder.glob(name)
    content = path.read_bytes()
    harmed = {"halve": content[: len(content) // 2], "scramble": content[::-1], "zero": bytes(len(content))}
    path.write_bytes(harmed.get(harm, b""))
    if harm == "remove":
        path.unlink()

    with pytest.raises(SetupError, match="damaged"):
        list(copy_store(open_store(folder, ENCODER), tmp_path / "copy"))


def test_a_gallery_that_is_replaced_while_open_is_not_read_as_the_old_one(folder):
    store = open_store(folder)
    shutil.rmtree(folder)
    open_store(folder, ENCODER)

    with pytest.raises(SetupError, match="replaced"):
        store.records(["p1"])


def test_threads_may_open_and_drop_a_gallery_at_will(folder):
    with ThreadPoolExecutor(2) as pool:
        assert set(pool.map(lambda _: open_store(folder).count_people(), range(100))) == {600}


def test_ids_with_one_tag_stay_apart(tmp_path, monkeypatch):
    person = Pseudonyms.person
    monkeypatch.setattr(Pseudonyms, "person", lambda *arguments: "0" * 16 + person(*arguments)[16:])
    monkeypatch.setattr(tag_index, "_RECENT_ROWS", 10)
    store = open_store(tmp_path, ENCODER)
    add(store, *map(record, PEOPLE[:20]))
    remove(store, "p4")
    add(store, record("late"))

    assert store.enrolled(["p4", "p5", "late", "nobody"]) == {"p5", "late"}
    assert list(store.ids_of([store.pseudonyms.person("p5")]).values()) == ["p5"]


@pytest.mark.parametrize("name", ["holiday.jpg", "cases.bin"])
def test_no_gallery_is_made_among_other_files(tmp_path, name):
    (tmp_path / name).write_bytes(b"mine")
    tmp_path.chmod(0o755)

    with pytest.raises(SetupError, match=name):
        open_store(tmp_path, ENCODER)
    assert (bytes_in(tmp_path), stat.S_IMODE(tmp_path.stat().st_mode)) == ({name: b"mine"}, 0o755)


def test_a_new_volume_becomes_the_owners_alone(tmp_path):
    (tmp_path / "lost+found").mkdir()
    tmp_path.chmod(0o755)
    open_store(tmp_path, ENCODER)

    assert stat.S_IMODE(tmp_path.stat().st_mode) == 0o700


def test_a_gallery_cannot_be_saved_over_itself(folder):
    with pytest.raises(PassframeError, match="already a gallery"):
        check_gallery(folder, folder)


def test_a_plan_that_writes_is_stopped_before_it_does_harm(folder):
    store = open_store(folder)

    with pytest.raises(RuntimeError, match="plan"):
        store.update(lambda: add(open_store(folder), record("inner")))
    assert check_gallery(folder).photos == 600


def test_a_backup_needs_a_name(folder):
    with pytest.raises(PassframeError, match="empty"):
        list(copy_store(open_store(folder), ""))


def test_a_backup_that_is_under_way_is_not_replaced(folder, tmp_path):
    copying = copy_store(open_store(folder), tmp_path / "copy")
    next(copying)

    with pytest.raises(PassframeError, match="Another copy"):
        list(copy_store(open_store(folder), tmp_path / "copy"))
    list(copying)
    assert everything(open_store(tmp_path / "copy")) == everything(open_store(folder))


def test_what_root_writes_belongs_to_the_gallerys_owner(folder, monkeypatch):
    owners = {}
    monkeypatch.setattr(os, "geteuid", lambda: 0)
    monkeypatch.setattr(os, "chown", lambda path, *owner: owners.update({path.name: owner}))
    before, faces = {path.name for path in folder.iterdir()}, (folder / "faces.bin").stat()

    list(open_store(folder).reencode(OTHER_ENCODER, other_templates))

    new = {path.name for path in folder.iterdir()} - before
    assert len(new) == 2
    written = [*new, "new-data.mdb"]  # the latter then takes the place of data.mdb
    assert owners == dict.fromkeys(written, (faces.st_uid, faces.st_gid))


def test_processes_take_turns_with_no_lock_file_to_lose(folder):
    script = """if True:
        import sys
        from passframe.services.matcher.stores import open_store
        from tests.matcher.records import Change, record
        store = open_store(sys.argv[1])
        for _ in range(40):
            store.update(lambda: Change(add=[record(f"n{store.count_people()}")]))
    """
    root = Path(__file__).parents[2]
    writers = [subprocess.Popen([sys.executable, "-c", script, folder], cwd=root) for _ in range(2)]

    assert [writer.wait() for writer in writers] == [0, 0]
    assert open_store(folder).count_people() == 680
    assert not (folder / "lock.mdb").exists()


def test_a_read_only_gallery_is_searched_but_never_written(folder):
    before, store = bytes_in(folder), open_store(folder, read_only=True)

    assert nearest_to(store, record("p3").template, 1) == [(0, "p3")]
    store.log([Event("search", "officer")])
    with pytest.raises(SetupError, match="read-only"):
        commit(store, cases=[case(store, "p3", "p4")])
    assert bytes_in(folder) == before


def test_an_older_copy_of_the_whole_folder_is_not_read_as_the_open_one(folder, tmp_path):
    store = open_store(folder)
    shutil.copytree(folder, tmp_path / "older")
    add(store, record("late"))
    shutil.copytree(tmp_path / "older", folder, dirs_exist_ok=True)

    with pytest.raises(SetupError, match="replaced"):
        store.enrolled(["late"])


def test_reencoding_resumes_and_takes_in_the_changes_made_meanwhile(folder):
    store = open_store(folder)
    done = next(store.reencode(OTHER_ENCODER, other_templates))
    add(store, record("late"))
    remove(store, "p0", "p599")
    assert nearest_to(store, record("late").template, 1) == [(0, "late")]

    assert done + sum(store.reencode(OTHER_ENCODER, other_templates)) == 600

    records = store.records(store.page("", 1000)[0], True)
    expected = [record(person) for person in (*PEOPLE[1:-1], "late")]
    assert comparable(records) == comparable(
        e._replace(template=other_templates([e.portrait])[0]) for e in expected
    )
    assert not files_holding(folder, record("p1").template.tobytes(), ENCODER.parameters)


def test_a_gallery_that_grows_large_is_searched_exactly_through_a_rotation(tmp_path, monkeypatch):
    monkeypatch.setattr(search, "_ROTATED_FROM", 300)
    records = [
        each._replace(template=5 + each.template / np.arange(1, 25, dtype="f4") ** 2)
        for each in map(record, PEOPLE)
    ]
    store, probes = open_store(tmp_path, ENCODER), np.array([each.template for each in records[:5]])
    store.warm()

    for size in (200, 400, 600):
        add(store, *records[size - 200 : size])
        assert store.nearest(ENCODER.id, probes, 7) == [
            brute_force(records[:size], probe, 7) for probe in probes
        ]
    assert store._search._index.scan._leading == 8


@settings(max_examples=15)
@given(st.lists(st.tuples(st.sampled_from("abcdefg"), st.integers(0, 2)), max_size=25), st.integers(1, 4))
def test_pages_and_counts_follow_any_run_of_added_and_removed_photos(tmp_path_factory, toggles, size):
    store, held = open_store(tmp_path_factory.mktemp("gallery"), ENCODER), set()
    for photo in toggles:
        if photo in held:
            commit(store, remove_photos=[(photo[0], record(*photo).digest)])
        else:
            add(store, record(*photo))
        held ^= {photo}

    listed = [person for page in id_pages(lambda token, _: store.page(token, size)) for person in page]
    assert sorted(listed) == sorted({person for person, _ in held})
    assert (store.count_people(), store.count_photos()) == (len(listed), len(held))


def test_checks_and_backups_amid_deletions_find_no_damage_and_agree_with_their_journals(folder, tmp_path):
    store = open_store(folder)

    with ThreadPoolExecutor() as pool:
        deleting = pool.submit(lambda: [remove(store, person) for person in PEOPLE[:-40:-1]])
        for turn in range(3):
            assert check_gallery(folder).damage == ()
            list(copy_store(store, tmp_path / str(turn)))
            copy = open_store(tmp_path / str(turn))
            deletions = sum(len(entry.people) == 1 for entry in whole_journal(copy))
            assert copy.page("", 1000)[0] == PEOPLE[: 600 - deletions]
        deleting.result()


@pytest.mark.parametrize("warm", [False, True])
def test_searches_stay_exact_while_others_are_enrolled_and_deleted(folder, warm):
    store, finished = open_store(folder), threading.Event()
    probe = record("p7").template
    expected = brute_force(map(record, PEOPLE), probe, 4)
    if warm:
        store.warm()

    def churn():
        try:
            for _ in range(60):
                add(store, *(record(f"near{n}", template=probe + 0.01) for n in range(2)))
                remove(store, "near0", "near1")
        finally:
            finished.set()

    def search():
        while not finished.is_set():
            found = store.nearest(ENCODER.id, probe[None], 4)[0]
            stayers = [each for each in found if not each.id.startswith("near")]
            assert (len(found), stayers) == (4, expected[: len(stayers)])

    with ThreadPoolExecutor() as pool:
        for job in [pool.submit(work) for work in (search, search, churn)]:
            job.result()


@pytest.mark.parametrize("place", ["~no-such-user/gallery", "a\0b", "http://[::1/faces"])
def test_a_place_that_cannot_exist_is_a_clear_error(place):
    if place.startswith("http") and not importlib.util.find_spec("pymilvus"):
        lacking("pymilvus")
    with pytest.raises(PassframeError) as caught:
        open_store(place)

    assert caught.value.reason in ("GALLERY_UNUSABLE", "BAD_GALLERY")
