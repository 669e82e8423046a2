"""The product as users get it: a wheel, a git URL, and the demo."""

import ast
import json
import os
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

import passframe
from passframe.common.errors import SetupError
from tests.support import encoded, hopper, lacking, program
from tests.support import run as run_command

ROOT = Path(__file__).parent.parent


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode in (0, 1 if "check" in command else 0), done.stderr
    return done.stdout


def test_every_subpackage_is_listed():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    roots = {"passframe": "src/passframe", "passframe.common": "common", "passframe.services": "services"}

    found = {
        ".".join([package, *Path(folder).relative_to(ROOT / root).parts])
        for package, root in roots.items()
        for folder, _, names in os.walk(ROOT / root)
        if any(name.endswith(".py") for name in names)
    }

    assert found == set(listed)


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_install_outside_the_checkout_checks_enrols_and_identifies(source, tmp_path):
    if not (ROOT / ".git").exists():
        lacking("a git checkout")
    pip, site, target = (sys.executable, "-m", "pip"), tmp_path / "site", f"git+{ROOT.as_uri()}"
    if source == "wheel":
        run(program("git"), "clone", ROOT, tmp_path / "clone")
        run(*pip, "wheel", "--no-deps", "--no-build-isolation", "-w", tmp_path, tmp_path / "clone")
        (target,) = tmp_path.glob("*.whl")
    run(*pip, "install", "--no-deps", "--no-build-isolation", "--target", site, target)
    (tmp_path / "grace.jpg").write_bytes(encoded(hopper()))
    # -S leaves out the editable install's hook, so a file that the package lacks cannot be found.
    outside = {
        "cwd": tmp_path,
        "env": os.environ | {"PYTHONPATH": f"{site}{os.pathsep}{Path(pytest.__file__).parents[1]}"},
    }

    def passframe(*arguments):
        return json.loads(run(sys.executable, "-S", "-m", "passframe", *arguments, "--json", **outside))

    assert {path.name.partition("-")[0] for path in site.iterdir()} == {"passframe", "bin"}
    protos = Path(run(sys.executable, "-S", "-m", "passframe", "protos", **outside).strip())
    assert site in protos.parents
    assert (protos / "passframe/v1/face.proto").read_text().startswith(("//", "syntax"))
    assert passframe("check", "grace.jpg")["face"]
    passframe("enroll", "grace.jpg", "--gallery", "gallery")
    assert passframe("identify", "grace.jpg", "--gallery", "gallery")["candidates"][0]["id"] == "grace"


def test_the_demo_passes_a_photo_finds_its_duplicate_and_writes_the_tokens(tmp_path):
    printed = run(sys.executable, ROOT / "examples/demo.py", cwd=tmp_path)

    assert ["PASS", "collins", "(badge,"] in [line.split()[:3] for line in printed.splitlines()]
    assert ["final", "match", "hopper"] in [line.split()[:3] for line in printed.splitlines()]
    assert len(list(tmp_path.glob("out/demo/*-token.jpg"))) == 2


def test_no_message_points_at_a_file_that_the_wheel_lacks():
    only_in_the_repository = re.compile(r"\b(docs|examples|deploy|docker|training)/|\w\.md\b|`make ")
    pointing = []
    for file in (file for root in ("common", "services", "src") for file in (ROOT / root).rglob("*.py")):
        nodes = list(ast.walk(ast.parse(file.read_text())))
        docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
        texts = (node.value for node in nodes if isinstance(node, ast.Constant) and node not in docstrings)
        pointing += [text for text in texts if isinstance(text, str) and only_in_the_repository.search(text)]

    assert not pointing


def test_windows_is_told_what_is_supported(monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")

    assert "WSL" in run_command("profiles").stderr
    with pytest.raises(SetupError, match="WSL"):
        passframe.check  # noqa: B018
