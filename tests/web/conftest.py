import socket

import pytest
from PIL import Image

import passframe
from tests.servers import Served
from tests.support import encoded, hopper, lacking, program


@pytest.fixture(scope="package")
def served(tmp_path_factory):
    """All four services in one process, with no tokens file."""
    with Served("--workers=1", "--gallery", tmp_path_factory.mktemp("web") / "gallery") as served:
        yield served


@pytest.fixture(scope="package")
def apart(served):
    """The options with which `serve web` alone reaches those services."""
    return [f"--{name}={served.address[name]}" for name in ("detector", "analyzer", "matcher")]


@pytest.fixture(scope="package")
def nowhere():
    """An address that this process holds, and where nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{held.getsockname()[1]}"


@pytest.fixture(scope="package")
def browser(tmp_path_factory):
    """Chromium, with a camera that shows one portrait."""
    chromium = program("chromium")
    try:
        from playwright.sync_api import expect, sync_playwright
    except ImportError:
        lacking("the package playwright")
    expect.set_options(timeout=30_000)
    film = tmp_path_factory.mktemp("camera") / "film.mjpeg"
    film.write_bytes(encoded(Image.fromarray(hopper())))
    flags = [
        "--use-fake-device-for-media-stream",
        "--use-fake-ui-for-media-stream",
        f"--use-file-for-fake-video-capture={film}",
    ]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=flags)


@pytest.fixture
def expect(browser):
    from playwright.sync_api import expect

    return expect


@pytest.fixture
def tab(browser):
    """A fresh tab. A script error, or anything that the content security policy blocks, fails the test."""
    faults = []
    tab = browser.new_page()
    tab.on("pageerror", lambda error: faults.append(error.message))
    tab.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
    yield tab
    tab.close()
    assert not faults


@pytest.fixture
def page(tab, served):
    tab.goto(served.link)
    tab.wait_for_selector("#drop")
    return tab


@pytest.fixture
def gallery(served):
    """The served gallery, which each test leaves empty."""
    gallery = passframe.Gallery(matcher=served.address["matcher"])
    yield gallery
    if people := list(gallery.ids()):
        gallery.delete(*people)
