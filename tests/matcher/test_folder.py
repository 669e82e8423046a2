"""What a folder gallery promises beyond the stores' contract."""

import gc
import importlib.util
import shutil
import stat
import tarfile
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import lmdb
import pytest

from passframe import Gallery
from passframe.common.errors import PassframeError, SetupError
from passframe.services.matcher.portrait import Portrait
from passframe.services.matcher.stores import copy_store, id_lookup, open_store
from tests.matcher.records import (
    ENCODER,
    OTHER_ENCODER,
    add,
    brute_force,
    comparable,
    files_holding,
    nearest_to,
    other_templates,
    record,
    remove,
)
from tests.support import lacking

PEOPLE = [f"p{number}" for number in range(600)]


@pytest.fixture
def folder(tmp_path):
    add(open_store(tmp_path / "gallery", ENCODER), *map(record, PEOPLE))
    gc.collect()
    return tmp_path / "gallery"


def test_a_gallery_of_format_1_opens(tmp_path):
    """Never remake this archive: it stands for the galleries that users have. Its faces are gradients."""
    with tarfile.open(Path(__file__).with_name("gallery-format-1.tar.gz")) as archive:
        archive.extractall(tmp_path, filter="data")
    gallery, store = Gallery(tmp_path), open_store(tmp_path)

    assert list(gallery.ids()) == ["Ånn", "007"]
    assert store.kept_encoder().parameters == b"its parameters"
    assert nearest_to(store, [1, 2, 3], 5) == [(0, "Ånn"), (5, "007")]
    photos = gallery.get("Ånn").photos
    assert [(photo.sha256[:4], photo.enrolled_at.isoformat()) for photo in photos] == [
        ("0101", "2027-01-15T08:00:01+00:00"),
        ("0404", "2027-01-15T08:00:04+00:00"),
    ]
    assert Portrait(photos[0].jpeg, None).grey.pixels[0, 100] == pytest.approx(100, abs=2)
    gallery.reencode("eigenface-classic")
    assert [candidate.id for candidate in gallery.identify_id("Ånn").candidates] == ["007"]


def test_a_later_format_is_refused_by_name(folder):
    with lmdb.open(str(folder), max_dbs=3) as database, database.begin(write=True) as transaction:
        transaction.put(b"format", b"2", db=database.open_db(b"meta", transaction))

    with pytest.raises(SetupError, match="format 2"):
        open_store(folder, ENCODER)


def test_only_the_owner_can_read_a_gallery_or_its_copy(folder, tmp_path):
    list(copy_store(open_store(folder), tmp_path / "copy"))

    for each in (folder, tmp_path / "copy"):
        assert stat.S_IMODE(each.stat().st_mode) == 0o700
        assert {stat.S_IMODE(path.stat().st_mode) for path in each.iterdir()} == {0o600}


@pytest.mark.parametrize("harm", ["remove", "empty", "halve", "scramble", "zero"])
@pytest.mark.parametrize("name", ["data.mdb", "faces.bin", "id-hashes.bin", "templates-*", "encoder-*"])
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
        assert set(pool.map(lambda _: open_store(folder).count_people(), range(1000))) == {600}


def test_ids_with_one_hash_stay_apart(folder, monkeypatch):
    monkeypatch.setattr(id_lookup, "_RECENT_ROWS", 10)
    store = open_store(folder)
    add(store, record("plumless"), record("buckeroo"))  # a known collision of CRC-32
    remove(store, "plumless")

    assert store.enrolled(["plumless", "buckeroo", "p5"]) == {"buckeroo", "p5"}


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
