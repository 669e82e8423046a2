"""The manual's commands and Python examples, run as they stand there.

Each page starts in a folder with `photo.jpg`, `photos/` and the gallery `people`. What cannot run is in
`_ELSEWHERE`, with the reason; the options of those `passframe` commands are still held to the command line's.
"""

import re
import shlex
import shutil
import subprocess

import click
import cv2
import pytest

import passframe
from passframe.cli.main import main
from tests.manual.pages import DOCS, PAGES, blocks_of
from tests.servers import Served
from tests.support import astronaut, encoded, hopper, program, run

_ELSEWHERE = {
    r"passframe serve ": "It runs until it is stopped. The test of HTTP starts one.",
    r"passframe .*://": "It needs a Milvus or an archive. tests/matcher and tests/dicom start their own.",
    r"passframe models fetch ": "It downloads. tests/common runs it against a stand-in.",
    r"curl ": "It needs a server, which the test of HTTP starts.",
    r"export ": "It only sets variables.",
    r"(make|pip) ": "It installs packages. tests/test_packaging.py runs the demo and a wheel.",
}
_WHOLE_PAGES = {
    "deploy.md": "It needs Docker or a cluster. tests/deploy rehearses what it can.",
    "grpc.md": "tests/deploy/test_other_languages.py runs its recipes.",
    "architecture.md": "tests/analyzer/test_recipes.py follows it, in a copy of the package.",
}
_RUNNABLE = [
    page
    for page in PAGES
    if page.name not in _WHOLE_PAGES and any(block.language in ("sh", "python") for block in blocks_of(page))
]


def commands_in(block):
    return block.code.replace("\\\n", "").splitlines()


@pytest.fixture(scope="module")
def first_desk(tmp_path_factory):
    """Eileen Collins is enrolled twice, so that there is a case to decide."""
    folder = tmp_path_factory.mktemp("desk")
    (folder / "photos").mkdir()
    collins = cv2.resize(astronaut(), None, fx=1.5, fy=1.5)
    photos = {
        "photo.jpg": encoded(collins),
        "photos/A123.jpg": encoded(collins, quality=80),
        "photos/B456.jpg": encoded(hopper()),
        "photos/C789.jpg": encoded(astronaut()),
    }
    for name, content in photos.items():
        (folder / name).write_bytes(content)
    with passframe.Gallery(folder / "people") as gallery:
        for photo in (folder / "photos").iterdir():
            gallery.enroll(photo)
    return folder


@pytest.fixture
def desk(first_desk, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(first_desk, tmp_path / "desk"))


def assert_options_exist(words):
    command, context = main, click.Context(main)
    while isinstance(command, click.Group):
        command = command.get_command(context, words.pop(0))
    options = {name for parameter in command.params for name in parameter.opts}
    assert {word for word in words if word.startswith("-")} <= options


def follow(line):
    name, *words = shlex.split(line, comments=True)
    if any(re.match(pattern, f"{line} ") for pattern in _ELSEWHERE):
        if name == "passframe":
            assert_options_exist(words)
        return
    assert name == "passframe", f"nothing runs or excuses: {line}"
    if "CASE_ID" in words:
        words[words.index("CASE_ID")] = next(passframe.Gallery("people").cases()).case_id

    result = run(*words)

    # Neither portrait was taken for a passport, so `check` finds faults.
    assert result.exit_code == (1 if words[0] == "check" else 0), f"{line}\n{result.output}"


@pytest.mark.parametrize("page", _RUNNABLE, ids=lambda page: page.name)
def test_a_page_can_be_followed_from_top_to_bottom(page, desk, tmp_path):
    for block in blocks_of(page):
        if block.language == "sh":
            for line in commands_in(block):
                follow(line)
        elif block.language == "python":
            exec(block.code, {})
        elif block.file_name:
            (tmp_path / "desk" / block.file_name).write_text(block.code, encoding="utf-8")


def test_the_http_calls_are_answered(desk):
    curl = program("curl")
    (block,) = blocks_of(DOCS / "http.md")

    with Served("--gallery", "people", "--workers=1") as served:
        lines = (line.replace("127.0.0.1:8080", served.address["web"]) for line in commands_in(block))
        calls = (shlex.split(line.replace("$TOKEN", served.token["web"]))[1:] for line in lines)
        checked, verified = (
            subprocess.check_output([curl, "-fs", "--noproxy", "*", *call]) for call in calls
        )

    assert b'"profile":"uk"' in checked
    assert b'"decision":"match"' in verified
