import json
import shutil

import pytest

from tests.encoders.faces import lookalike
from tests.encoders.models import describe
from tests.support import astronaut, encoded, hopper, run


@pytest.fixture(scope="module")
def photos(tmp_path_factory):
    root = tmp_path_factory.mktemp("photos")
    for name, pixels, seeds in (
        ("grace", hopper(), range(16)),
        ("eileen", astronaut(), range(16)),
        ("unseen", hopper(), (20, 21)),
    ):
        (root / name).mkdir()
        for seed in seeds:
            (root / name / f"{seed}.jpg").write_bytes(encoded(lookalike(pixels, seed)))
    return root


@pytest.mark.parametrize("kind", ["eigenface-classic", "eigenface"])
def test_a_trained_basis_serves_a_gallery_that_outlives_its_file(photos, tmp_path, kind):
    basis, gallery = tmp_path / "own.npz", ("--gallery", tmp_path / "gallery")

    assert run("basis", "train", photos / "grace", "-o", basis, "--kind", kind).exit_code == 0
    assert run("enroll", photos / "unseen", "--encoder", basis, *gallery).exit_code == 0
    basis.unlink()

    found = json.loads(run("identify", photos / "unseen/21.jpg", "--json", *gallery).stdout)
    assert (found["decision"], found["candidates"][0]["id"]) == ("match", "21")


@pytest.mark.parametrize(("enough", "warns"), [(6, False), (7, True)])
def test_a_basis_of_few_people_comes_with_a_warning(photos, tmp_path, monkeypatch, enough, warns):
    monkeypatch.setattr("passframe.cli.basis._ENOUGH_PEOPLE", enough)

    result = run("basis", "train", photos / "grace", "-o", tmp_path / "own.npz", "--jobs", 1)

    assert "from 6 people" in result.stdout
    assert ("misses many duplicates" in result.stderr) is warns


def test_the_basis_of_like_faces_ranks_first(photos, tmp_path):
    bases = [tmp_path / f"{name}.npz" for name in ("eileen", "grace")]
    for basis in bases:
        run("basis", "train", photos / basis.stem, "-o", basis, "--components", 3)

    lines = run("basis", "rank", *bases, "--photos", photos / "unseen", "--json").stdout.splitlines()

    assert [(line["basis"], line["components"]) for line in map(json.loads, lines)] == [
        (str(basis), 3) for basis in bases[::-1]
    ]


def test_a_bad_photo_is_reported_and_left_out(photos, tmp_path):
    shutil.copytree(photos / "unseen", tmp_path, dirs_exist_ok=True)
    (tmp_path / "empty.jpg").touch()

    result = run("basis", "rank", "eigenface-classic", "--photos", tmp_path, "--json")

    assert (result.exit_code, json.loads(result.stdout)["photos"]) == (2, 2)
    assert "empty.jpg" in result.stderr


def test_person_folders_count_people_not_photos(photos, tmp_path):
    result = run("basis", "train", photos / "unseen", "--person-folders", "-o", tmp_path / "own.npz")

    assert result.exit_code == 2
    assert "12 or more people; these show 1" in result.stderr


def test_a_texture_basis_cannot_be_ranked(photos):
    assert "NOT_CLASSIC" in run("basis", "rank", "eigenface", "--photos", photos).stderr


def test_an_own_model_decides_only_once_it_is_calibrated(photos, tmp_path):
    descriptor, photo = describe(tmp_path), photos / "unseen/20.jpg"

    def decision():
        return json.loads(run("verify", photo, photo, "--encoder", descriptor, "--json").stdout)["decision"]

    assert decision() == "review"
    assert run("basis", "calibrate", descriptor, photos / "grace").exit_code == 0
    assert decision() == "match"
