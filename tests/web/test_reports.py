"""`check --csv` and `check --html`."""

import csv
import io
import json
import os
import re

import numpy as np
import pytest
from click.testing import CliRunner
from hypothesis import example, given
from hypothesis import strategies as st

import passframe
from passframe.cli.check_csv import CsvReport
from passframe.cli.check_html import HtmlReport, html_entry
from passframe.cli.findings import print_report
from passframe.cli.main import main
from passframe.common.errors import BadInputError
from passframe.common.profiles import load_profile
from passframe.report_json import PROVENANCE, report_json
from tests.support import astronaut, encoded, hopper
from tests.web.support import MARKUP, fits_its_window, press

MARKED_UP_NAME = '<img src=x onerror="throw 1"><!--<script>é.jpg'
UNREADABLE = BadInputError("UNREADABLE_IMAGE", "The file is empty.", "Send it again.")


def check(*arguments):
    return CliRunner().invoke(main, ["check", *map(str, arguments)])


@pytest.fixture(scope="module")
def batch(tmp_path_factory):
    """Two faces, a blank and a damaged file: their folder, and the JSON results by name."""
    folder = tmp_path_factory.mktemp("batch")
    (folder / MARKED_UP_NAME).write_bytes(encoded(hopper()))
    (folder / "astronaut.jpg").write_bytes(encoded(astronaut()))
    (folder / "blank.jpg").write_bytes(encoded(np.zeros((90, 70, 3), np.uint8)))
    (folder / os.fsdecode(b"damaged\xff.jpg")).write_bytes(b"")
    result = check(folder, "--json", "--csv", folder / "out.csv", "--html", folder / "out.html")
    assert result.exit_code == 2
    return folder, list(map(json.loads, result.stdout.splitlines()))


def test_the_table_has_a_row_a_photo_that_agrees_with_the_json(batch):
    folder, results = batch
    assert (folder / "out.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    with (folder / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        marked_up, _, blank, damaged = csv.DictReader(file)

    assert (marked_up["file"], marked_up["verdict"]) == (results[0]["file"], results[0]["verdict"])
    for finding in results[0]["findings"]:
        assert marked_up[finding["check"]] == finding["outcome"]
        assert marked_up[f"{finding['check']}_value"] == str(
            "" if finding["value"] is None else finding["value"]
        )
        for measure in finding["measures"]:
            assert float(marked_up[f"{finding['check']}.{measure['name']}"]) == measure["value"]
    assert [marked_up[key] for key in PROVENANCE] == [results[0][key] for key in PROVENANCE]
    assert marked_up["problems"].split() == results[0]["problems"]
    assert (blank["advice_codes"], results[2]["problems"]) == ("no_face", ["single_face"])
    assert (blank["failed"], blank["not_assessed"]) == ("single_face", "")
    assert damaged["error"].startswith("UNREADABLE_IMAGE")


def test_a_newer_analyzers_check_is_told_like_any_other(capsys):
    report = report_json(passframe.check(hopper()))
    newer = report["findings"][0] | {"check": "earrings", "outcome": "fail", "advice": "Take them off."}
    report |= {"findings": [*report["findings"], newer], "problems": ["earrings"]}
    file = io.StringIO(newline="")

    CsvReport(file).add("a.jpg", report)
    print_report("a.jpg", report)

    [row] = csv.DictReader(file.getvalue()[1:].splitlines())
    assert (row["failed"], row["advice"]) == ("earrings", "Take them off.")
    assert "Take them off." in capsys.readouterr().out


@given(st.text(min_size=1))
@example("=1+1")
@example(" \t@SUM(A1)")
@example("-2,3\r\n=4")
@example("\uff1d1")
def test_no_name_becomes_a_formula_or_spills_from_its_cell(name):
    file = io.StringIO(newline="")
    CsvReport(file).add(name, UNREADABLE)
    file.seek(1)
    [row] = csv.DictReader(file)

    assert row["file"] in (name, f"'{name}")
    assert not row["file"].lstrip().startswith(("=", "+", "-", "@", "\uff1d"))


@pytest.mark.parametrize("option", ["--csv", "--html"])
@pytest.mark.parametrize("target", ["input.jpg", "link.txt", "other.jpg", "damaged.jpg"])
def test_a_report_never_overwrites_a_photo(tmp_path, option, target):
    photo = encoded(hopper())
    for name, content in (("input.jpg", photo), ("other.jpg", photo), ("damaged.jpg", b"cut short")):
        (tmp_path / name).write_bytes(content)
    (tmp_path / "link.txt").symlink_to(tmp_path / "damaged.jpg")
    before = (tmp_path / target).read_bytes()

    result = check(tmp_path / "input.jpg", tmp_path / "damaged.jpg", option, tmp_path / target)

    assert result.exit_code == 2
    assert "Choose another name" in result.output
    assert (tmp_path / target).read_bytes() == before


def test_the_report_stands_alone_filters_and_shows_names_as_text(batch, tab, expect):
    folder, results = batch
    fetched = []
    tab.on("request", lambda request: fetched.append(request.url))
    tab.goto((folder / "out.html").as_uri())
    cards = tab.locator("#photos li")

    expect(tab.locator("#verdicts b")).to_have_text(["0", "0", "3", "1"])
    expect(tab.locator("#incomplete")).to_be_hidden()
    expect(cards.first).to_contain_text(MARKED_UP_NAME)
    tab.locator("#reasons button", has_text="No face").click()
    expect(cards).to_contain_text(["blank.jpg"])
    press(tab, "Clear the filters")
    tab.locator("#verdicts button", has_text="Error").click()
    expect(cards).to_contain_text(["The file is empty"])
    press(tab, "Clear the filters")
    tab.get_by_label("File name contains").fill("ASTRO")
    cards.get_by_role("button").click()
    expect(tab.locator('#detail [data-part="iris"]')).to_have_count(2)
    expect(tab.locator("#detail .advice")).to_contain_text("do not smile")
    expect(tab.locator("#detail .provenance")).to_contain_text(results[1]["photo_sha256"])
    tab.set_viewport_size({"width": 360, "height": 640})
    assert fits_its_window(tab)
    assert [url for url in fetched if not url.startswith("data:")] == [(folder / "out.html").as_uri()]


def test_a_report_of_thousands_is_paged_and_one_cut_short_says_so(tmp_path, tab, expect):
    profile = load_profile("icao")
    entry = html_entry(hopper(), passframe.check(hopper()), profile)
    with (tmp_path / "big.html").open("w", encoding="utf-8") as file:
        report = HtmlReport(file, profile, False, expected=5001, lang="en")
        for number in range(5000):
            report.add(f"{number:04}{MARKUP}", entry)
    tab.goto((tmp_path / "big.html").as_uri())

    expect(tab.locator("#incomplete")).to_contain_text("5,000 of 5,001")
    expect(tab.locator("#photos li")).to_have_count(60)
    press(tab, "Next")
    expect(tab.locator("#shown")).to_have_text("61 to 120 of 5,000 photos")
    tab.get_by_label("File name contains").fill("4999")
    expect(tab.locator("#photos .name")).to_have_text([f"4999{MARKUP}"])


def test_a_report_in_arabic_runs_from_the_right_and_its_cards_name_the_fault(batch, tmp_path, tab, expect):
    check(batch[0] / "blank.jpg", batch[0] / MARKED_UP_NAME, "--lang=ar", "--html", tmp_path / "ar.html")
    tab.goto((tmp_path / "ar.html").as_uri())

    expect(tab.locator("html")).to_have_attribute("dir", "rtl")
    expect(tab.locator("#photos li").first.locator(".fault:has(.icon.fail)")).to_have_text("لا يوجد وجه")
    expect(tab.locator("#shown")).to_contain_text("صورتين")
    tab.locator("#photos button").last.click()
    expect(tab.locator("#detail .advice")).to_contain_text("قبعة")
    assert not re.search("[A-Za-z]{4}", tab.locator("#chart").inner_text() + tab.locator("h1").inner_text())
