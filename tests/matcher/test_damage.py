"""Damage to a folder is refused or does not matter. It gives no wrong answer, and harms no other record.

Set TEST_BIT_FLIPS and TEST_ZEROED_SECTORS for a longer campaign.
"""

import os
import random
import shutil
from collections import Counter

import numpy as np
import pytest

from passframe.common.errors import SetupError
from passframe.services.matcher.stores import copy_store, open_store
from passframe.services.matcher.stores.checking import check_gallery
from passframe.services.matcher.stores.journal import LOST, Event
from tests.matcher.records import (
    ENCODER,
    FORMAT_1_RECORDS,
    add,
    bytes_in,
    case,
    commit,
    comparable,
    everything,
    files_holding,
    nearest_to,
    record,
    remove,
    unpack,
    whole_journal,
)

FLIPS = int(os.environ.get("TEST_BIT_FLIPS", 48))
SECTORS = int(os.environ.get("TEST_ZEROED_SECTORS", 24))
SECTOR_BYTES = 512
PEOPLE = [f"<p{number:02}>" for number in range(30)]
REFUSED = "refused"


@pytest.fixture(autouse=True)
def no_waiting_for_the_disk(monkeypatch):
    monkeypatch.setattr(os, "fsync", lambda _: None)


@pytest.fixture
def folder(tmp_path):
    store = open_store(tmp_path / "gallery", ENCODER)
    for person in PEOPLE:
        add(store, record(person))
    add(store, record("<p00>", 1), record("<p01>", 1))
    commit(store, cases=[case(store, *PEOPLE[at : at + 2], rank=at) for at in range(0, 12, 2)])
    commit(store, cases=[case(store, *PEOPLE[4:6], is_open=False)])
    remove(store, "<p03>", "<p11>")
    store.log([Event("search", "officer", ("<p03>",))] * 2)
    return tmp_path / "gallery"


def unless_refused(work, *arguments):
    try:
        return work(*arguments)
    except SetupError as error:
        if error.reason != "GALLERY_DAMAGED":
            raise
        return REFUSED


def as_set(records):
    """Without the partition, which only orders the scan."""
    return {(r.id, r.digest, r.enrolled_at, tuple(map(float, r.template)), r.portrait) for r in records}


def answers(folder, scratch):
    """To every kind of question. Each may be refused by itself."""
    if (store := unless_refused(open_store, folder)) is REFUSED:
        return {}

    def backup():
        list(copy_store(store, scratch / "backup"))
        return everything(open_store(scratch / "backup"))

    questions = {
        "sizes": lambda: (store.count_people(), store.count_photos(), store.journal_length()),
        "list": lambda: store.page("", 100),
        "search": lambda: nearest_to(store, record("<p07>").template, 30),
        "removed": lambda: store.were_removed([(person, None) for person in PEOPLE]),
        "queue": lambda: store.cases(store.case_ids(is_open=True)),
        "history": lambda: store.history("<p03>"),
        "journal": lambda: store.journal("20", 5),
        "backup": backup,
    }
    questions |= {
        person: lambda person=person: comparable(store.records([person], True)) for person in PEOPLE
    }
    found = {name: unless_refused(question) for name, question in questions.items()}
    return {name: answer for name, answer in found.items() if answer is not REFUSED}


def salvaged(folder, destination):
    """The check's report, and the photos and the cases that it saves."""
    report = check_gallery(folder, destination, lambda _: ENCODER)
    store = open_store(destination)
    return report, as_set(everything(store)["photos"]), set(everything(store)["cases"])


def harms(files, chance):
    """A file's name and its damaged bytes. Files take turns, so that the small ones get their share."""
    names = sorted(name for name, content in files.items() if content)
    for turn in range(FLIPS + SECTORS):
        content = bytearray(files[name := names[turn % len(names)]])
        # Most of an LMDB file is empty, so half of the harm is aimed at bytes that are in use.
        used = [at for at, byte in enumerate(content) if byte or chance.random() < 0.01]
        at = chance.choice(used) if chance.random() < 0.5 else chance.randrange(len(content))
        if turn < FLIPS:
            content[at] ^= 1 << chance.randrange(8)
        else:
            sector = slice(at - at % SECTOR_BYTES, at - at % SECTOR_BYTES + SECTOR_BYTES)
            content[sector] = bytes(len(content[sector]))
        yield name, bytes(content)


def laid_out(files, scratch):
    shutil.rmtree(scratch, ignore_errors=True)
    (scratch / "gallery").mkdir(parents=True)
    for name, content in files.items():
        (scratch / "gallery" / name).write_bytes(content)
    return scratch / "gallery"


def photos_hit(photos, files, name, content):
    """Those whose own face record or template differs in the damaged file."""
    hit = set()
    for photo in photos:
        _, digest, _, values, portrait = photo
        template = np.float32(values).tobytes()
        if name == "faces.bin":
            place = slice(files[name].index(digest) - 12, files[name].index(portrait) + len(portrait))
        elif name.startswith("templates-"):
            place = slice(files[name].index(template), files[name].index(template) + len(template) + 4)
        else:
            continue
        if files[name][place] != content[place]:
            hit.add(photo)
    return hit


def test_no_flipped_bit_or_zeroed_sector_gives_a_wrong_answer_or_harms_another_record(folder, tmp_path):
    files, scratch, outcomes = bytes_in(folder), tmp_path / "trial", Counter()
    truth = answers(laid_out(files, scratch), scratch)
    _, photos, cases = salvaged(folder, scratch / "saved")
    entries = open_store(folder).journal_length()
    for name, content in harms(files, random.Random(0)):
        gallery = laid_out(files | {name: content}, scratch)

        report, saved, saved_cases = salvaged(gallery, scratch / "saved")
        found = answers(gallery, scratch)

        assert found == {question: truth[question] for question in found}, name
        assert saved == photos - photos_hit(photos, files, name, content), name
        assert saved_cases == cases or (saved_cases < cases and name.startswith("case")), name
        assert report.entries == entries or name == "journal.bin"
        assert report.damage or (found, saved, saved_cases) == (truth, photos, cases), name
        before = bytes_in(gallery)
        change = {"remove": ["<p20>"], "add": [record("<new>")]}
        if unless_refused(lambda: commit(open_store(gallery), **change)) is REFUSED:  # noqa: B023 (it runs at once)
            assert bytes_in(gallery) == before, name
        else:
            after = {photo for photo in saved if photo[0] != "<p20>"} | as_set([record("<new>")])
            assert salvaged(gallery, scratch / "saved again")[1:] == (after, saved_cases), name
        outcomes["refused" if len(found) < len(truth) else "harmless"] += 1

    print(dict(outcomes))
    assert outcomes["refused"] > outcomes["harmless"] > 0


def test_no_damage_to_format_1_is_migrated_into_a_wrong_gallery(tmp_path):
    files, scratch = bytes_in(unpack("gallery-format-1-records", tmp_path) / "now"), tmp_path / "trial"
    for name, content in harms(files, random.Random(1)):
        gallery = laid_out(files | {name: content}, scratch)

        if (store := unless_refused(open_store, gallery)) is REFUSED:
            assert bytes_in(gallery).items() >= (files | {name: content}).items(), name
        elif (found := unless_refused(everything, store)) is not REFUSED:
            assert as_set(found["photos"]) == as_set(FORMAT_1_RECORDS), name
            assert found["people"] == 28


def test_damage_that_passes_lmdbs_own_check_does_not_reach_its_writer(folder):
    content = bytearray((folder / "data.mdb").read_bytes())
    page_bytes = int.from_bytes(content[40:44], "little")
    for meta_page in (0, page_bytes):
        content[meta_page + 44] ^= 4  # the list of free pages now claims to hold duplicates, and LMDB aborts
    (folder / "data.mdb").write_bytes(content)

    for number in range(2):
        add(open_store(folder), record("late", number))
    assert check_gallery(folder).photos == 32


def test_an_older_database_cuts_nobody_off(folder, tmp_path):
    older, running = (folder / "data.mdb").read_bytes(), open_store(folder)
    add(running, record("late"))
    (folder / "data.mdb").write_bytes(older)
    before = bytes_in(folder)

    assert unless_refused(add, running, record("later")) is unless_refused(open_store, folder) is REFUSED
    assert bytes_in(folder) == before
    assert [each.part for each in check_gallery(folder, tmp_path / "saved").damage] == ["data.mdb"]
    assert open_store(tmp_path / "saved").enrolled(["late", "later"]) == {"late"}


def test_an_older_database_is_not_trusted_just_because_its_seal_is_gone(folder):
    older = (folder / "data.mdb").read_bytes()
    add(open_store(folder), record("late"))
    (folder / "seal.bin").unlink()
    assert open_store(folder).enrolled(["late"])  # with the right database, the seal is made again

    (folder / "seal.bin").unlink()
    (folder / "data.mdb").write_bytes(older)
    assert unless_refused(open_store, folder) is REFUSED


def test_searches_stay_in_the_journal_though_a_power_cut_takes_the_seal_back(folder):
    older = (folder / "seal.bin").read_bytes()
    open_store(folder).log([Event("search", "officer", ("<p07>",))])
    (folder / "seal.bin").write_bytes(older)

    assert open_store(folder).history("<p07>")[-1].actor == "officer"


def test_a_journal_that_has_lost_its_last_search_is_refused(folder):
    lines = (folder / "journal.bin").read_bytes().splitlines(keepends=True)
    (folder / "journal.bin").write_bytes(b"".join(lines[:-1]))

    assert unless_refused(open_store, folder) is REFUSED


@pytest.mark.parametrize("size", [0, 100, 4096, 8192, 12_288])
def test_a_truncated_database_is_refused_and_everything_can_be_saved(folder, tmp_path, size):
    os.truncate(folder / "data.mdb", size)

    assert unless_refused(open_store, folder) is REFUSED
    assert check_gallery(folder, tmp_path / "saved").photos == 30


@pytest.mark.parametrize(
    ("name", "piece"), [("faces.bin", "portrait"), ("faces.bin", "digest"), ("templates-*", "template")]
)
def test_a_check_names_the_person_whose_record_is_damaged(folder, name, piece):
    [path], wanted = folder.glob(name), bytes(getattr(record("<p07>"), piece))
    path.write_bytes(path.read_bytes().replace(wanted, wanted[::-1]))

    [damage] = check_gallery(folder).damage

    assert (damage.part, damage.id, damage.lost) == (path.name, "<p07>", True)


def test_a_check_finds_a_deleted_face_that_an_older_file_brought_back(folder, tmp_path):
    older = (folder / "faces.bin").read_bytes()
    remove(open_store(folder), "<p07>")
    (folder / "faces.bin").write_bytes(older)

    [damage] = check_gallery(folder, tmp_path / "saved").damage

    assert "not blank" in damage.problem
    assert not files_holding(tmp_path / "saved", b"<p07>")


def test_a_rewritten_entry_breaks_the_chain_even_with_its_own_hash_mended(folder, tmp_path):
    store, forger = open_store(folder), open_store(shutil.copytree(folder, tmp_path / "forged"))
    store.log([Event("overrule", "guilty"), Event("search", "anyone")])
    forger.log([Event("overrule", "nobody")])
    lines = (folder / "journal.bin").read_bytes().splitlines(keepends=True)
    lines[-2] = (tmp_path / "forged" / "journal.bin").read_bytes().splitlines(keepends=True)[-1]
    (folder / "journal.bin").write_bytes(b"".join(lines))

    assert unless_refused(whole_journal, store) is REFUSED
    assert "rewritten" in check_gallery(folder, tmp_path / "saved").damage[0].problem
    assert [each.action for each in whole_journal(open_store(tmp_path / "saved"))[-2:]] == [LOST, "salvage"]


def test_without_its_encoder_a_gallery_is_checked_but_not_saved(folder, tmp_path):
    next(folder.glob("encoder-*")).write_bytes(b"other bytes...")

    assert [each.part for each in check_gallery(folder).damage] == ["encoder"]
    assert unless_refused(check_gallery, folder, tmp_path / "saved") is REFUSED
