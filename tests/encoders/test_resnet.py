import json
import shutil
import subprocess
import sys
from importlib.util import find_spec

import numpy as np
import pytest

from benchmarks import dlib_peer
from passframe.common.errors import SetupError
from passframe.common.model_files import Model
from passframe.services.matcher.comparing import DecisionRule
from passframe.services.matcher.encoders import load_encoder, notice, resnet, restore_encoder
from passframe.services.matcher.portrait import Portrait
from passframe.services.matcher.requests import Search
from passframe.services.matcher.results import Decision
from tests.encoders.faces import apart, portrait_of, rephotographed
from tests.models import FOLDER
from tests.support import astronaut, hopper, lacking


@pytest.fixture
def oracle():
    if not find_spec("dlib"):
        lacking("the extra oracles")


def test_the_converted_network_gives_dlibs_own_output(oracle):
    for chip in (
        dlib_peer.chip(hopper()),
        np.random.default_rng(0).integers(256, size=(150, 150, 3), dtype=np.uint8),
    ):
        assert load_encoder("resnet").embed(chip) == pytest.approx(dlib_peer.template(chip), abs=1e-5)


@pytest.mark.parametrize("with_mesh", [True, False])
def test_our_alignment_gives_nearly_dlibs_template(oracle, grace, eileen, with_mesh):
    for portrait, pixels in ((grace, hopper()), (eileen, np.ascontiguousarray(astronaut()[:256, 100:356]))):
        encoder = load_encoder("resnet")
        ours = encoder.embed(
            encoder.recipe.feed.picture(portrait if with_mesh else Portrait(portrait.jpeg, None))
        )

        # dlib calls two faces the same below 0.6.
        assert np.linalg.norm(ours - dlib_peer.template(dlib_peer.chip(pixels))) < 0.25


def test_it_decides(detector, grace, eileen):
    encoder, again = load_encoder("resnet"), portrait_of(detector, rephotographed(hopper()))

    assert DecisionRule(encoder, Search(), 1).decide(apart(encoder, grace, again)) is Decision.MATCH
    assert DecisionRule(encoder, Search(), 1).decide(apart(encoder, grace, eileen)) is Decision.NO_MATCH


def test_a_gallery_restores_it(grace):
    encoder = load_encoder("resnet")

    restored = restore_encoder(encoder.export())

    assert restored.fingerprint == encoder.fingerprint
    assert np.array_equal(restored.encode(grace), encoder.encode(grace))


def test_a_gallery_of_the_first_release_keeps_its_fingerprint_and_plain_templates(grace):
    today = load_encoder("resnet")
    recipe = json.loads(today.export())
    del recipe["feed"]["mirror"]
    recipe["feed"]["unit_length"] = False

    first = restore_encoder(json.dumps(recipe).encode())

    assert first.fingerprint == "87c3af54777b6e0607cadc03f231bd1b8be3b81381f8a709a178829be1d3a4a3"
    assert np.array_equal(first.encode(grace), today.embed(today.recipe.feed.picture(grace)))


def test_a_face_and_its_mirror_image_give_nearly_one_template(grace):
    encoder, plain = load_encoder("resnet"), Portrait(grace.jpeg, None)

    assert apart(encoder, plain, Portrait.from_token(grace.colour.pixels[:, ::-1], None)) < 0.1


def test_a_damaged_conversion_is_made_again(tmp_path):
    shutil.copy(FOLDER / Model.RESNET.file_name, tmp_path)
    model = resnet.onnx_model(tmp_path)
    [converted] = tmp_path.glob("*.onnx")
    converted.write_bytes(b"damaged")

    assert resnet.onnx_model(tmp_path) == model == converted.read_bytes()


def test_it_is_the_default_and_needs_no_notice():
    assert load_encoder().name == "resnet"
    assert notice("resnet") is None


def test_without_its_model_the_default_is_eigenface_and_says_why(tmp_path, caplog):
    encoder = load_encoder(None, tmp_path)

    assert encoder.name == "eigenface"
    assert "PASSFRAME_OFFLINE forbids downloads" in caplog.text
    assert "gallery reencode" in notice(encoder.name)


def test_when_it_is_asked_for_nothing_stands_in_for_it(tmp_path):
    exported = load_encoder("resnet").export()

    for attempt in (lambda: load_encoder("resnet", tmp_path), lambda: restore_encoder(exported, tmp_path)):
        with pytest.raises(SetupError, match="models fetch"):
            attempt()


def test_the_runtime_is_told_not_to_report_to_its_maker_before_it_is_imported():
    program = """
import os, sys
os.environ.pop("ORT_DISABLE_TELEMETRY", None)
def watch(event, arguments):
    if event == "import" and arguments[0] == "onnxruntime":
        print(os.environ.get("ORT_DISABLE_TELEMETRY"), flush=True)
        os._exit(0)
sys.addaudithook(watch)
from passframe.services.matcher.encoders import load_encoder
load_encoder("resnet")
"""
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout == "1\n"
