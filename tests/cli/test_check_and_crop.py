import json
import os
import subprocess
import sys

import pytest
from click.testing import CliRunner
from PIL import Image

from passframe.cli.main import main
from passframe.common.profile import CHECK_NAMES
from tests.support import encoded, hopper, run


def lines(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_json_has_the_documented_shape():
    result = run("check", "a.jpg", "--json")

    (report,) = lines(result)
    assert (result.exit_code, report["file"], report["verdict"], report["profile"]) == (
        1,
        "a.jpg",
        "fail",
        "icao",
    )
    assert report["face"]["eyes"]["image_left"]["x"] < report["face"]["eyes"]["image_right"]["x"]
    assert tuple(finding["check"] for finding in report["findings"]) == CHECK_NAMES
    for finding in report["findings"]:
        assert bool(finding["advice"]) == (finding["outcome"] != "pass")


def test_all_passing_exits_0(folder):
    (folder / "lax.toml").write_text(f'extends = "icao"\nwaived = {list(CHECK_NAMES[1:])}')

    assert run("check", "a.jpg", "--profile", "lax.toml").exit_code == 0


def test_one_bad_file_never_stops_a_batch(folder):
    (folder / "empty.jpg").touch()
    (folder / "cut.jpg").write_bytes(encoded(hopper())[:2000])
    (folder / "text.png").write_text("hello")

    result = run("check", "empty.jpg", "cut.jpg", "text.png", "absent.jpg", "a.jpg", "--json")

    assert result.exit_code == 2
    assert [line.get("error", {}).get("reason") for line in lines(result)] == [
        *["UNREADABLE_IMAGE"] * 3,
        "UNREADABLE_FILE",
        None,
    ]


def test_a_folder_gives_its_photos_by_content_whatever_their_names(folder):
    (folder / "sub").mkdir()
    names = ["sub/-é 照片\x1b[31m", os.fsdecode(b"sub/\xff.JPG")]
    for name in names:
        (folder / name).write_bytes(encoded(hopper(), "PNG"))
    (folder / "notes.txt").write_text("not a photo")

    assert [line["file"] for line in lines(run("check", ".", "--json"))] == [
        f"./{n}" for n in ["a.jpg", *names]
    ]
    assert "\x1b[31m" not in CliRunner().invoke(main, ["check", names[0]]).output


def test_workers_give_the_same_lines_in_the_same_order(folder):
    for number in range(5):
        (folder / f"{number}.jpg").write_bytes(encoded(hopper()[10 * number :]))

    assert run("check", ".", "--json", "--jobs=2").stdout == run("check", ".", "--json", "--jobs=1").stdout


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        (["check", "a.jpg", "--profile", "atlantis"], "UNKNOWN_PROFILE"),
        (["check", "a.jpg", "--eyes", "1,2,3"], "four numbers"),
        (["crop", "a.jpg", "-o", "a.jpg"], "the input itself"),
        (["crop", "a.jpg", "-o", "b.gif"], ".png"),
        (["crop", "a.jpg", "-o", "absent/b.jpg", "--profile", "token"], "No such file"),
    ],
)
def test_bad_usage_exits_2_and_names_the_cause(arguments, named):
    result = run(*arguments)

    assert result.exit_code == 2
    assert named in result.stderr


def test_crop_writes_the_token(folder):
    assert run("crop", "a.jpg", "-o", "t.png", "--profile", "token").exit_code == 0
    assert Image.open(folder / "t.png").size == (240, 320)


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [
        (["--help"], {"numpy", "PIL", "grpc"}),
        (["check", "a.jpg"], {"numba", "grpc", "scipy", "pydicom", "rich"}),
    ],
)
def test_a_command_loads_only_what_it_needs(arguments, unwanted):
    command = [sys.executable, "-X", "importtime", "-m", "passframe", *arguments]

    loaded = {
        line.split("|")[-1].strip()
        for line in subprocess.run(command, capture_output=True, text=True).stderr.splitlines()
    }

    assert "click" in loaded
    assert not loaded & unwanted
