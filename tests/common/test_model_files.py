"""Downloads, from a package index in a folder and a stand-in for the makers' hosts on loopback."""

import bz2
import shutil
import threading
import zipfile
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

import pytest

from passframe.common import downloads
from passframe.common.errors import SetupError
from passframe.common.model_files import FACE_MODELS, Model, fetch_models, read_model
from passframe.services.matcher.encoders import load_encoder
from tests.support import run


@cache
def published(model):
    content = read_model(model)
    return bz2.compress(content, 1) if model is Model.RESNET else content


class Makers(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.files, self.asked = {}, []

    def publish(self, *models, change=lambda content: content):
        self.files |= {urlsplit(model.url).path: change(published(model)) for model in models}


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        content = self.server.files.get(urlsplit(self.path).path)
        self.send_response(404 if content is None else 200)
        self.end_headers()
        self.wfile.write(content or b"")

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def makers(tmp_path, monkeypatch):
    """Allows downloads, once every source has been pointed at this machine."""
    (tmp_path / "index").mkdir()
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path / "index"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with Makers() as server:
        for model in Model:
            moved = urlsplit(model.url)._replace(scheme="http", netloc=f"127.0.0.1:{server.server_port}")
            monkeypatch.setattr(model, "url", moved.geturl())
        monkeypatch.delenv("PASSFRAME_OFFLINE")
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def publish_wheel(tmp_path):
    def publish(change=lambda content: content):
        with zipfile.ZipFile(tmp_path / "index/mediapipe-0.10.21-py3-none-any.whl", "w") as wheel:
            wheel.writestr(
                "mediapipe-0.10.21.dist-info/METADATA",
                "Metadata-Version: 2.1\nName: mediapipe\nVersion: 0.10.21\n",
            )
            wheel.writestr("mediapipe-0.10.21.dist-info/WHEEL", "Wheel-Version: 1.0\nTag: py3-none-any\n")
            for model in FACE_MODELS:
                wheel.writestr(model.member, change(published(model)))

    return publish


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "models"


def copy_face_models(folder):
    shutil.copytree(fetch_models(), folder, ignore=shutil.ignore_patterns("dlib*"))


def test_a_copied_folder_needs_no_download(makers, folder):
    copy_face_models(folder)

    assert read_model(Model.MESH, folder) == published(Model.MESH)
    assert makers.asked == []


def test_a_damaged_model_is_fetched_again_from_the_wheel_first(makers, publish_wheel, folder):
    publish_wheel()
    folder.mkdir()
    (folder / Model.IRIS.file_name).write_bytes(b"damaged")

    assert read_model(Model.IRIS, folder) == published(Model.IRIS)
    assert makers.asked == []


def test_once_the_wheel_is_gone_the_asset_store_serves_the_pinned_versions(makers, folder):
    makers.publish(*FACE_MODELS)

    fetch_models(folder)

    assert all((folder / model.file_name).read_bytes() == published(model) for model in FACE_MODELS)
    assert all("?generation=" in path for path in makers.asked)


def test_no_source_can_give_a_file_with_another_hash(makers, publish_wheel, folder):
    publish_wheel(lambda content: content + b"!")
    makers.publish(*FACE_MODELS, change=lambda content: content + b"!")

    with pytest.raises(SetupError, match="wrong SHA-256"):
        fetch_models(folder)
    assert makers.asked
    assert list(folder.glob("*")) == []


def test_a_failure_names_each_source_and_what_to_do(folder):
    with pytest.raises(SetupError, match=r"pip could not.*404.*passframe models fetch --model-dir"):
        fetch_models(folder)


def test_the_default_encoder_comes_from_its_maker_on_first_use(makers, folder):
    makers.publish(Model.RESNET)

    assert load_encoder(None, folder).name == "resnet"
    [path] = makers.asked
    assert path.startswith("/davisking/dlib-models/raw/")
    assert len(path.split("/")[4]) == 40  # a commit, not a branch


def test_the_makers_packed_file_may_be_saved_by_hand(makers, folder):
    folder.mkdir()
    (folder / f"{Model.RESNET.file_name}.bz2").write_bytes(published(Model.RESNET))

    assert Model.RESNET.matches(read_model(Model.RESNET, folder))
    assert makers.asked == []


@pytest.mark.parametrize("value", ["1", "true", "YES"])
@pytest.mark.parametrize("model", [Model.MESH, Model.RESNET])
def test_the_offline_setting_forbids_every_source(makers, publish_wheel, folder, monkeypatch, value, model):
    publish_wheel()
    makers.publish(*FACE_MODELS)
    monkeypatch.setenv("PASSFRAME_OFFLINE", value)

    with pytest.raises(SetupError, match="PASSFRAME_OFFLINE forbids downloads"):
        read_model(model, folder)
    assert makers.asked == []
    assert not folder.exists()


def test_a_download_stops_at_its_size_limit(makers):
    makers.publish(Model.MESH)
    size = len(published(Model.MESH))

    assert len(downloads.download_file(Model.MESH.url, size)) == size
    with pytest.raises(downloads.DownloadError, match="more than"):
        downloads.download_file(Model.MESH.url, size - 1)


@pytest.mark.parametrize(
    ("flags", "status", "requests"), [([], 0, 1), (["--resnet"], 2, 1), (["--no-resnet"], 0, 0)]
)
def test_fetch_fails_for_want_of_resnet_only_when_told_to(makers, folder, flags, status, requests):
    copy_face_models(folder)

    result = run("models", "fetch", "--model-dir", folder, *flags)

    assert (result.exit_code, len(makers.asked)) == (status, requests)
    assert ("resnet" in result.stderr) == bool(requests)
