"""Nobody's photo may drop out of a batch in silence."""

import csv
import json

from passframe.cli.paths import photo_paths
from tests.support import encoded, hopper, run

COMPANIONS = {
    "list.csv": "id;file\n".encode("utf-16"),
    "notes.txt": "Müller\n".encode("cp1252"),
    "list.xlsx": b"PK\3\4\0",
    "report.html": b"<!doctype html>",
    "Thumbs.db": bytes(9),
    ".DS_Store": bytes(9),
}


def test_every_file_that_may_be_a_photo_has_a_row_and_counts_in_the_exit_status(tmp_path):
    readable = {"a.pdf": encoded(hopper(), "PDF"), "b.avif": encoded(hopper(), "AVIF", speed=10)}
    unreadable = {"c.jpg": b"", "d.docx": b"PK\3\4\0", "e.txt": b"data:image/png;base64,iV", "f": bytes(9)}
    folder = tmp_path / "in"
    folder.mkdir()
    for name, content in (readable | unreadable | COMPANIONS).items():
        (folder / name).write_bytes(content)

    result = run("check", folder, "--json", "--csv", tmp_path / "rows.csv")

    errors = {row["file"]: row["verdict"] == "error" for row in map(json.loads, result.stdout.splitlines())}
    assert errors == {str(folder / name): name in unreadable for name in readable | unreadable}
    with (tmp_path / "rows.csv").open(encoding="utf-8-sig") as rows:
        assert [row["file"] for row in csv.DictReader(rows)] == list(errors)
    assert result.exit_code == 2
    assert "skipped 5 of 11 files, as not photos (.csv, .db, .html, .txt, .xlsx)" in result.stderr


def test_neither_a_misleading_name_nor_a_failed_upload_hides_a_file(tmp_path):
    files = {"A123": b"", "photo.html": encoded(hopper()), "results.json": b""}
    folder = tmp_path / "in"
    folder.mkdir()
    for name, content in files.items():
        (folder / name).write_bytes(content)

    assert photo_paths([str(folder)]) == [str(folder / "A123"), str(folder / "photo.html")]


def test_a_linked_folder_is_followed_once(tmp_path):
    for name in ("in", "elsewhere"):
        (tmp_path / name).mkdir()
    (tmp_path / "elsewhere" / "a.jpg").touch()
    (tmp_path / "in" / "link").symlink_to(tmp_path / "elsewhere")
    (tmp_path / "elsewhere" / "back").symlink_to(tmp_path / "in")

    assert photo_paths([str(tmp_path / "in")]) == [str(tmp_path / "in" / "link" / "a.jpg")]
