"""A folder of format 1 opens whole. Never remake the archives: they stand for users' galleries."""

import shutil

import lmdb
import pytest

from passframe import Gallery
from passframe.common.errors import SetupError
from passframe.services.matcher.portrait import Portrait
from passframe.services.matcher.stores import copy_store, open_store
from passframe.services.matcher.stores.checking import check_gallery
from passframe.services.matcher.stores.journal import Event
from tests.matcher.records import (
    FORMAT_1_RECORDS,
    add,
    bytes_in,
    comparable,
    everything,
    files_holding,
    nearest_to,
    record,
    remove,
    unpack,
)


@pytest.fixture
def folder(tmp_path):
    return unpack("gallery-format-1-records", tmp_path) / "now"


def test_a_gallery_of_format_1_opens(tmp_path):
    """Its faces are gradients."""
    unpack("gallery-format-1", tmp_path)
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


def test_every_record_survives_and_the_gallery_goes_on(folder):
    store = open_store(folder)

    assert everything(store)["photos"] == comparable(FORMAT_1_RECORDS)
    assert [entry.action for entry in everything(store)["journal"]] == ["migrate"]
    remove(store, "<p05>")
    add(store, record("<p06>", 7))
    assert (store.count_people(), len(store.records(["<p06>"]))) == (27, 2)
    assert not files_holding(folder, b"<p05>")
    assert not {"id-hashes.bin", "lock.mdb"} & bytes_in(folder).keys()
    assert check_gallery(folder).damage == ()


def test_a_backup_of_format_1_is_checked_and_restored_without_being_touched(folder, tmp_path):
    before = bytes_in(folder)

    assert check_gallery(folder).damage == ()
    list(copy_store(open_store(folder, read_only=True), tmp_path / "restored"))

    assert everything(open_store(tmp_path / "restored"))["photos"] == comparable(FORMAT_1_RECORDS)
    assert bytes_in(folder) == before


def test_photos_that_an_older_catalogue_does_not_list_are_kept(folder):
    shutil.copy(folder.with_name("before-the-last-enrolment.mdb"), folder / "data.mdb")

    found = everything(open_store(folder))["photos"]

    assert [each._replace(partition=0) for each in found] == [
        each._replace(partition=0) for each in comparable(FORMAT_1_RECORDS)
    ]


def test_a_face_that_a_crash_left_half_enrolled_is_dropped(folder):
    with (folder / "faces.bin").open("ab") as faces:
        faces.write(b"half of <someone>")

    assert everything(open_store(folder))["photos"] == comparable(FORMAT_1_RECORDS)
    assert not files_holding(folder, b"<someone>")


def test_the_catalogue_of_format_1_cannot_be_put_back_afterwards(folder):
    old = (folder / "data.mdb").read_bytes()
    add(open_store(folder), record("late"))
    (folder / "data.mdb").write_bytes(old)

    with pytest.raises(SetupError, match="damaged"):
        open_store(folder)
    assert check_gallery(folder).photos == len(FORMAT_1_RECORDS) + 1


@pytest.mark.parametrize("harm", ["put back", "empty"])
def test_a_migrated_gallery_that_was_only_searched_keeps_its_journal_too(folder, tmp_path, harm):
    old = (folder / "data.mdb").read_bytes()
    open_store(folder).log([Event("search", "officer")])
    (folder / "data.mdb").write_bytes(old if harm == "put back" else b"")

    with pytest.raises(SetupError, match="damaged"):
        open_store(folder)
    assert check_gallery(folder, tmp_path / "saved").entries == 2


def test_a_program_of_format_1_that_has_the_old_database_open_finds_no_state_to_write_by(folder, tmp_path):
    (tmp_path / "held.mdb").hardlink_to(folder / "data.mdb")
    open_store(folder)

    with (
        lmdb.open(str(tmp_path / "held.mdb"), subdir=False, max_dbs=3) as database,
        database.begin() as reading,
    ):
        assert reading.get(b"state", db=database.open_db(b"meta", reading)) is None


def test_a_check_that_cannot_read_the_catalogue_does_not_advise_a_check(folder):
    (folder / "data.mdb").write_bytes(b"")

    with pytest.raises(SetupError, match=r"data\.mdb is damaged.* Restore a backup") as raised:
        check_gallery(folder)
    assert "gallery check" not in str(raised.value)


def test_a_damaged_gallery_stays_in_format_1_and_the_rest_can_be_saved(folder, tmp_path):
    faces = folder / "faces.bin"
    faces.write_bytes(faces.read_bytes().replace(b"<p07>", b"<p70>"))

    with pytest.raises(SetupError, match=r"faces\.bin is damaged"):
        open_store(folder)
    assert len(check_gallery(folder, tmp_path / "saved").damage) == 1
    assert everything(open_store(tmp_path / "saved"))["photos"] == comparable(
        each for each in FORMAT_1_RECORDS if each.id != "<p07>"
    )
