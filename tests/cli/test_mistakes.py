"""The slips that people make at the command line and in Python."""

import pytest

import passframe
from tests.support import encoded, hopper, run


def test_ctrl_c_does_not_exit_like_a_finished_run(monkeypatch):
    def interrupt(*arguments, **options):
        raise KeyboardInterrupt

    monkeypatch.setattr("passframe.api.check", interrupt)

    assert run("check", "a.jpg").exit_code == 130


def test_export_keeps_another_photo_named_as_its_output(folder):
    (folder / "b.jpg").write_bytes(original := encoded(hopper()[10:]))

    result = run("export", "a.jpg", "-o", "b.jpg", "--format", "dg2", "--profile", "token")

    assert (result.exit_code, (folder / "b.jpg").read_bytes()) == (2, original)


@pytest.mark.parametrize("kind", ["dg2", "iso19794", "dicom"])
def test_export_replaces_an_earlier_record(kind):
    arguments = ("export", "a.jpg", "-o", "record", "--format", kind, "--profile", "token")

    assert [run(*arguments).exit_code for _ in range(2)] == [0, 0]


def test_a_second_run_does_not_check_the_first_ones_overlays(folder):
    first, second = (run("check", ".", "--overlay", "marked", "--json") for _ in range(2))

    assert second.stdout == first.stdout
    assert [path.name for path in (folder / "marked").iterdir()] == ["a.overlay.jpg"]


def test_photos_in_the_overlay_folder_are_still_checked(folder):
    (folder / "marked").mkdir()
    (folder / "marked/b.jpg").write_bytes(encoded(hopper()))

    assert "marked/b.jpg" in run("check", ".", "--overlay", "marked").stdout


@pytest.mark.parametrize("kind", ["jpg", "png", "TIFF"])
def test_an_unknown_crop_format_is_bad_input(kind):
    with pytest.raises(passframe.PassframeError) as raised:
        passframe.crop("a.jpg", "token", format=kind)

    assert raised.value.reason == "BAD_FORMAT"


def test_a_crop_is_not_saved_under_another_formats_name(folder):
    with pytest.raises(passframe.PassframeError, match="does not suit the name"):
        passframe.crop("a.jpg", "token").save("out.png")

    assert not (folder / "out.png").exists()


def test_logging_a_result_does_not_log_the_picture():
    for result in (passframe.crop("a.jpg", "token"), passframe.export("a.jpg", "dicom", "token")):
        assert repr(result.content[200:220])[2:-1] not in repr(result)


def test_an_address_needs_its_port():
    with pytest.raises(passframe.PassframeError, match="has no port"):
        passframe.Remote("analyzer")


def test_a_crop_made_without_landmarks_says_that_its_size_is_a_guess():
    assert any("guess" in warning for warning in passframe.crop("a.jpg", engine="cascade", pad=True).warnings)
