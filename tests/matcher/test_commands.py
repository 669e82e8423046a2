"""enroll, identify, verify and gallery, as a user types them."""

import json
from pathlib import Path

import pytest

import passframe
from passframe.cli.manifest import read_manifest
from passframe.common.errors import BadInputError
from tests import support
from tests.matcher.faces import BLANK, collins, grace


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PASSFRAME_GALLERY", str(tmp_path / "gallery"))
    photos = {
        "in/hopper.jpg": grace(),
        "in/collins.jpg": collins(),
        "out/hopper.jpg": grace(70),
        "blank.jpg": BLANK,
    }
    for name, content in photos.items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_bytes(content)

    def run(line, status=0):
        result = support.run(*line.split())
        assert result.exit_code == status, result.output
        return list(map(json.loads, result.stdout.splitlines())) if "--json" in line else result.output

    return run


def test_enrolling_then_identifying_gives_a_line_a_photo_round_a_bad_one(run):
    assert "2 enrolled" in run("enroll in")

    bad, found = run("identify blank.jpg out --top 1 --json", status=2)

    assert (bad["file"], bad["decision"], bad["error"]["reason"]) == ("blank.jpg", "error", "NO_FACE")
    assert (found["file"], found["decision"]) == ("out/hopper.jpg", "match")
    assert [candidate["id"] for candidate in found["candidates"]] == ["hopper"]
    assert found["candidates"][0].keys() >= {"distance", "false_match_rate"}
    assert (
        run("verify in/hopper.jpg out/hopper.jpg --json")[0]["distance"] == found["candidates"][0]["distance"]
    )


def test_files_that_share_a_stem_are_not_merged_but_those_given_one_id_are(run):
    assert [line["status"] for line in run("enroll in out --json", status=2)] == [
        "enrolled",
        "enrolled",
        "error",
    ]
    assert [line["status"] for line in run("enroll in/hopper.jpg out --id G --json")] == ["enrolled", "added"]


def test_a_manifest_resumes_and_workers_enrol_as_one_process_does(run):
    Path("in/list.csv").write_text("id,file\n007,hopper.jpg\n,collins.jpg\n007,../out/hopper.jpg\n")

    first = run("enroll --manifest in/list.csv --jobs 2 --json", status=2)
    second = run("enroll --manifest in/list.csv --json", status=2)

    assert [line["status"] for line in first] == ["enrolled", "error", "added"]
    assert [line["status"] for line in second] == ["unchanged", "error", "unchanged"]
    assert "Line 3" in first[1]["error"]["message"]


def test_a_held_photo_exits_with_1_and_names_the_candidate(run):
    run("enroll in")

    assert "hopper" in run("enroll out --id alias --unless-duplicate", status=1).splitlines()[1]
    assert run("gallery list").split() == ["collins", "hopper"]


def test_a_held_photo_is_referred_decided_and_found_in_the_history(run):
    run("enroll in")
    [held] = run("enroll out --id twin --unless-duplicate --refer --json", status=1)
    assert [case["case_id"] for case in run("gallery cases --state open --json")] == [held["case_id"]]

    assert "The photo was stored" in run(f"gallery decide {held['case_id']} different")

    assert "MERGE_HELD" in run("gallery merge twin --into hopper", status=2)
    assert run("gallery merge twin --into hopper --overrule --json")[0]["photos"] == 2
    run(f"gallery delete hopper --photo {held['photo_id']}")
    run("gallery history twin --csv twin.csv --export twin.jsonl")
    exported = [json.loads(line)["action"] for line in Path("twin.jsonl").read_text().splitlines()]
    assert exported == ["refer", "decide", "enroll", "overrule", "merge"]
    assert len(Path("twin.csv").read_text().splitlines()) > len(exported)


def test_a_referred_replacement_says_that_it_erases_and_then_does(run):
    run("enroll in")
    [held] = run("enroll in/collins.jpg --id hopper --replace --refer --json", status=1)

    assert "erases those of hopper" in run("gallery cases")
    assert run(f"gallery decide {held['case_id']} same --json")[0]["photo_status"] == "replaced"


def test_replacing_with_two_files_of_one_stem_keeps_the_first(run):
    results = run("enroll in/hopper.jpg out/hopper.jpg --replace --json", status=2)

    assert [line["status"] for line in results] == ["enrolled", "error"]
    assert run("identify in/hopper.jpg --json")[0]["candidates"][0]["distance"] == 0


def test_a_manifest_with_its_own_column_names_does_not_bring_back_the_deleted_unasked(run):
    Path("in/list.csv").write_text("Passport;Scan\nA1;hopper.jpg\n")
    line = "enroll --manifest in/list.csv --id-column PASSPORT --file-column scan"
    run(line)
    run("gallery delete A1")

    assert "--include-deleted" in run(line, status=1)
    assert run(f"{line} --include-deleted --json")[0]["status"] == "enrolled"


def test_a_dicom_files_patient_id_can_be_its_id(run):
    record = passframe.export(collins(), "dicom", subject=passframe.Subject(id="P 17"), pad=True)
    Path("scan.dcm").write_bytes(record.content)

    named, unnamed = run("enroll scan.dcm out --patient-id --json", status=2)

    assert (named["id"], named["status"], unnamed["error"]["reason"]) == ("P 17", "enrolled", "NO_PATIENT_ID")


def test_a_renewal_is_verified_by_id_and_a_search_keeps_to_a_list(run):
    run("enroll in")
    Path("ids.txt").write_bytes(b"\xef\xbb\xbfcollins \r\n\r\n")

    assert run("verify out/hopper.jpg --id hopper --json")[0]["decision"] == "match"
    assert run("verify out/hopper.jpg --id nobody --json", status=2)[0]["error"]["reason"] == "ID_NOT_FOUND"
    for among in ("--among collins", "--among-file ids.txt"):
        assert [each["id"] for each in run(f"identify out {among} --json")[0]["candidates"]] == ["collins"]


def test_two_photos_are_verified_with_the_encoder_of_a_gallery_that_is_named(run):
    run("enroll in --encoder eigenface-classic")
    [found] = run("identify out --json")

    [verified] = run("verify out/hopper.jpg in/hopper.jpg --gallery gallery --json")
    assert verified["distance"] == found["candidates"][0]["distance"]
    assert run("verify out/hopper.jpg in/hopper.jpg --json")[0]["encoder"] != verified["encoder"]
    assert "GALLERY_NOT_FOUND" in run("verify out/hopper.jpg in/hopper.jpg --gallery typo", status=2)


def test_a_check_names_a_damaged_face_and_saves_the_rest(run):
    run("enroll in")
    face = passframe.Gallery("gallery").get("hopper").photos[0].jpeg[-100:]
    [file] = (path for path in Path("gallery").iterdir() if face in path.read_bytes())
    file.write_bytes(file.read_bytes().replace(face, bytes(100)))

    assert "'hopper'" in run("gallery check --save-to saved", status=1)
    assert run("gallery list --gallery saved").split() == ["collins"]


def test_a_backup_restores_what_was_deleted_but_not_over_a_gallery(run):
    run("enroll in")
    run("enroll out --id alias")
    run("gallery backup saved")
    assert run("gallery delete alias nobody --json", status=2)[0]["deleted"] == ["alias"]

    assert "GALLERY_EXISTS" in run("gallery restore saved", status=2)
    run("gallery restore saved --gallery new")
    assert run("gallery stats --json")[0]["people"] == 2
    assert run("gallery duplicates --matches-only --gallery new --json")[0]["ids"] == ["alias", "hopper"]
    assert run("identify --id alias --gallery new --json")[0]["candidates"][0]["id"] == "hopper"


def test_reencoding_and_getting_a_face(run):
    run("gallery create --encoder eigenface-classic")
    run("enroll in")

    assert "re-encoded: 2" in run("gallery reencode --encoder eigenface")
    [photo] = run("gallery get hopper --faces faces --json")[0]["photos"]
    assert run(f"identify {photo['face']} --json")[0]["candidates"][0]["id"] == "hopper"


def test_an_id_cannot_drive_the_terminal(run):
    assert "\\x1b]0;x" in run("enroll out --id \x1b]0;x") + run("gallery list")
    assert "\x1b" not in run("identify out")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("identify in", "no gallery at"),
        ("enroll in --unless-duplicate", "no gallery at"),
        ("verify in/hopper.jpg", "Give either"),
        ("enroll", "Give either"),
        ("enroll in --add --replace", "Give either"),
        ("enroll in --encoder nonsense", "UNKNOWN_ENCODER"),
        ("enroll in --gallery blank.jpg", "GALLERY_UNUSABLE"),
        ("verify in/hopper.jpg blank.jpg", "Second photo"),
    ],
)
def test_a_mistake_is_named(run, line, message):
    assert message in run(line, status=2)


@pytest.mark.parametrize(
    "text",
    [
        'id,file\n007,a/b c.jpg\n"Ng, Å",d.jpg',
        "\ufeffID;File;\r\n007;a\\b c.jpg;\r\n;;\r\nNg, Å;d.jpg;\r\n",
        "sep=\t\nApplicants, May\n\nname\tfile\tid\nx\ta/b c.jpg\t007 \ny\td.jpg\tNg, Å\n",
        '"id", "file"\r"007", "a/b c.jpg"\r"id", "file"\r"Ng, Å", "d.jpg"\r',
    ],
)
def test_a_manifest_reads_the_same_however_it_was_saved(tmp_path, text):
    (tmp_path / "list.csv").write_bytes(text.encode())

    rows = read_manifest(tmp_path / "list.csv", "utf-8-sig")

    assert [(row.id, row.path, row.problem) for row in rows] == [
        ("007", f"{tmp_path}/a/b c.jpg", None),
        ("Ng, Å", f"{tmp_path}/d.jpg", None),
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("id,file\nÅ,a.jpg".encode("cp1252"), "--encoding"),
        (b"name,photo\na,a.jpg", "columns id and file"),
        (b"id,file,id\na,a.jpg,b", "twice"),
        (b'id,file\n"a,a.jpg\nb,b.jpg', "quotation"),
        (b"id,file\n", "no rows"),
        (b"id,file\n1.23457E+11,a.jpg", "rounded"),
        (b"id,file\n#N/A,a.jpg", "error, #N/A"),
        (b"id,file\n#WERT!,a.jpg", "error, #WERT!"),
        (b"id,file\nNg, A,a.jpg", "more cells"),
    ],
)
def test_an_unclear_manifest_is_never_guessed_at(tmp_path, content, message):
    (tmp_path / "list.csv").write_bytes(content)
    try:
        [(*_, problem)] = read_manifest(tmp_path / "list.csv", "utf-8-sig")
    except BadInputError as error:
        problem = error

    assert message in str(problem)
