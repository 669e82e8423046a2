"""`crop` on several photos: each has a line, and no file is lost."""

import json
from pathlib import Path

import pytest

from passframe.cli.crop_files import crop_paths
from tests.records.samples import portrait_file
from tests.support import run


@pytest.fixture
def photos(folder):
    for name in ("in/one.jpg", "in/more/one.jpg"):
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_bytes(portrait_file())


def rows(result):
    return [
        (row["file"], row.get("output") or row["verdict"])
        for row in map(json.loads, result.stdout.splitlines())
    ]


def test_a_folder_is_mirrored_and_one_bad_file_stops_nothing(photos):
    Path("in/bad.jpg").write_bytes(b"")

    result = run("crop", "in", "-o", "out", "--json")

    assert rows(result) == [
        ("in/bad.jpg", "error"),
        ("in/one.jpg", "out/one.jpg"),
        ("in/more/one.jpg", "out/more/one.jpg"),
    ]
    assert (result.exit_code, Path("out/more/one.jpg").stat().st_mode & 0o777) == (2, 0o600)


def test_a_crop_that_cannot_be_written_stops_no_other(photos):
    too_long = "in/" + "a" * 255  # once it has its ending
    Path(too_long).write_bytes(portrait_file())

    result = run("crop", "in", "-o", "out", "--json")

    assert rows(result)[:2] == [(too_long, "error"), ("in/one.jpg", "out/one.jpg")]
    assert result.exit_code == 2


def test_running_again_into_a_subfolder_crops_no_crops(photos):
    first, second = (run("crop", "in", "-o", "in/crops", "--json") for _ in range(2))

    assert (rows(second), second.exit_code) == (rows(first), 0)


def test_another_file_of_the_same_name_is_kept_unless_told_otherwise(photos):
    Path("out").mkdir()
    Path("out/one.jpg").write_bytes(b"somebody else")

    result = run("crop", "in/one.jpg", "-o", "out")

    assert ("OUTPUT_EXISTS" in result.stderr, Path("out/one.jpg").read_bytes()) == (True, b"somebody else")
    assert run("crop", "in/one.jpg", "-o", "out", "--overwrite").exit_code == 0
    assert Path("out/one.jpg").read_bytes().startswith(b"\xff\xd8")


def test_strict_writes_only_what_passes(photos):
    result = run("crop", "in", "-o", "out", "--strict", "--json")

    assert (result.exit_code, {outcome for _, outcome in rows(result)}) == (1, {"fail"})
    assert not Path("out").exists()


@pytest.mark.parametrize("output", ["in", "in/more", "x.jpg"])
def test_an_output_that_could_replace_a_photo_is_refused(photos, output):
    result = run("crop", "in/one.jpg", "in/more", "-o", output, "--overwrite")

    assert (result.exit_code, result.stdout) == (2, "")


def test_namesakes_are_numbered_without_taking_anothers_name():
    paths = crop_paths(["a.png", "A.heic", "a-2.jpg"], Path("out"), ".jpg")

    assert [path.name for path in paths] == ["a.jpg", "A-3.jpg", "a-2.jpg"]
