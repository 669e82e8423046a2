"""An office's first day with an archive that the first release stored.

Its 500 made-up records are 450 people. The first 40 are also there under an alias; the next 10 have a twin.
"""

import csv
import json
import tarfile
from pathlib import Path

from passframe import Gallery
from passframe.common.caller import Caller, acting_as
from tests.matcher.records import files_holding
from tests.support import run

ARCHIVE = Path(__file__).parent / "gallery-format-1-archive.tar.gz"
ALIASES = {(f"alias-{number:03}", f"person-{number:03}") for number in range(40)}
TWINS = {(f"person-{number:03}", f"twin-{number:03}") for number in range(40, 50)}


def test_it_is_migrated_deduplicated_and_adjudicated_and_an_auditor_is_answered(tmp_path):
    with tarfile.open(ARCHIVE) as archive:
        archive.extractall(tmp_path, filter="data")
    gallery = Gallery(location := tmp_path / "archive")
    assert (gallery.stats().format_version, len(gallery)) == (2, 500)

    def command(*words):
        return run("gallery", *words, "--gallery", location)

    def history(person):
        entries = map(json.loads, command("history", person, "--json").stdout.splitlines())
        return [(entry["actor"], entry["action"], entry["ids"]) for entry in entries]

    with acting_as(Caller("token:night job")):
        found = {pair.ids: pair.case_id for pair in gallery.duplicates(matches_only=True)}
    assert found.keys() >= ALIASES | TWINS
    assert len(found) <= 52  # 1 search in 1,000 may raise a false alarm
    with acting_as(Caller("token:officer")):
        for ids in ALIASES:
            gallery.decide(found[ids], "same_person", merge_into=ids[1])
        for ids in found.keys() - ALIASES:
            gallery.decide(found[ids], "different_people", note="=Twins <b>")
    with acting_as(Caller("token:registrar")):
        gallery.delete("person-007")

    assert (gallery.stats().people, gallery.stats().photos) == (459, 498)
    assert gallery.duplicates(matches_only=True) == list(gallery.cases("open")) == []
    assert history("alias-008") == [
        ("token:night job", "open_case", ["alias-008", "person-008"]),
        ("token:officer", "decide", ["alias-008", "person-008"]),
        ("token:officer", "merge", ["alias-008", "person-008"]),
    ]
    assert history("person-007")[-2:] == [
        ("token:officer", "merge", ["", "person-007"]),
        ("token:registrar", "delete", ["person-007"]),
    ]
    assert not files_holding(location, b"person-007", b"alias-007")
    assert command("check").exit_code == 0

    command("cases", "--state=different", "--csv", tmp_path / "cases.csv", "--html", tmp_path / "cases.html")
    with (tmp_path / "cases.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert {(row["first_id"], row["second_id"]) for row in rows} == found.keys() - ALIASES
    assert {(row["decided_by"], row["note"]) for row in rows} == {("token:officer", "'=Twins <b>")}
    page = (tmp_path / "cases.html").read_text()
    assert (page.count("<img"), page.count("=Twins &lt;b&gt;"), "<b>" in page) == (
        2 * len(rows),
        len(rows),
        False,
    )
