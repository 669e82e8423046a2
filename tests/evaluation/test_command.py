"""`passframe evaluate`, from a list of labels to its reports."""

import json

import cv2
import pytest

from passframe.cli.labels import read_labels
from passframe.common.errors import BadInputError
from tests.support import encoded, hopper, run


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "sharp.jpg").write_bytes(encoded(hopper()))
    (tmp_path / "mislabelled.jpg").write_bytes(encoded(hopper()))
    (tmp_path / "blurred.jpg").write_bytes(encoded(cv2.GaussianBlur(hopper(), (0, 0), 5)))
    return tmp_path


def written(folder, text):
    (folder / "labels.csv").write_text(text, encoding="utf-8")
    return folder / "labels.csv"


def test_the_reports_count_errors_by_check_and_group_and_name_what_was_left_out(folder):
    rows = "sharp.jpg,,<b>x\nblurred.jpg,sharpness,<b>x\nmislabelled.jpg,sharpness,y\ngone.jpg,,y\n"
    result = run(
        "evaluate", written(folder, "file,faults,group\n" + rows), "--json", "--html", folder / "r.html"
    )

    evaluation = json.loads(result.stdout)
    checks = {check["check"]: check for check in evaluation["checks"]}
    misses = {group: own["misses"]["count"] for group, own in checks["sharpness"]["groups"].items()}
    assert (result.exit_code, evaluation["photos"]) == (2, 3)
    assert [error["file"] for error in evaluation["errors"]] == ["gone.jpg"]
    assert checks["sharpness"]["misses"] == {
        "count": 1,
        "total": 2,
        "rate": 0.5,
        "interval": pytest.approx([0.0945, 0.9055], abs=1e-4),
    }
    assert misses == {"<b>x": 0, "y": 1}
    assert checks["head_covering"]["false_holds"]["rate"] == 1  # she wears a cap
    assert checks["gaze"]["misses"]["rate"] is None
    page = (folder / "r.html").read_text(encoding="utf-8")
    assert (page.count("<polyline"), "<b>x" in page, "gone.jpg" in page) == (1, False, True)


def test_the_limits_that_it_prints_make_a_profile_that_meets_the_rate(folder):
    labels = written(folder, "file,faults\nsharp.jpg,\n")
    printed = run("evaluate", labels).stdout
    (folder / "own.toml").write_text('extends = "icao"\n' + printed[printed.index("[limits.") :])

    again = json.loads(run("evaluate", labels, "--profile", folder / "own.toml", "--json").stdout)
    held = {check["check"] for check in again["checks"] if check["false_holds"]["count"]}
    assert "[limits.head_height]" in printed
    assert held == {check["check"] for check in again["checks"] if not check["tuned"]["meets_rate"]}
    assert "head_height" not in held


def test_the_report_never_overwrites_the_labels(folder):
    labels = written(folder, "file,faults\nsharp.jpg,\n")

    assert run("evaluate", labels, "--html", labels).exit_code == 2
    assert labels.read_text().startswith("file,faults")


def test_labels_read_alike_however_they_were_saved(tmp_path):
    clean = read_labels(
        written(tmp_path, "file,faults,group\na.jpg,gaze glasses,East Asian\nb.jpg,,East Asian"), "utf-8"
    )
    typed = "Our photos\n\nGroup;FILE;Faults\nEast Asian;a.jpg;Glasses, Gaze\n"
    typed += ";;\neast  asian ;b.jpg\nEast Asian;b.jpg;"

    assert read_labels(written(tmp_path, typed), "utf-8") == clean


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("a.jpg,eye_open", "Line 2 names the fault 'eye_open'.*Did you mean eyes_open"),
        ("a.jpg,none", "Leave the cell empty for a good photo"),
        ("a.jpg,gaze\n./a.jpg,", "Line 3 labels a file again"),
        (",gaze", "Line 2 lacks its file"),
        ("a.jpg,gaze,glasses", "Line 2 has more cells"),
    ],
)
def test_an_unclear_label_stops_the_run_and_names_its_line(tmp_path, rows, cause):
    with pytest.raises(BadInputError, match=cause):
        read_labels(written(tmp_path, "file,faults\n" + rows), "utf-8")
