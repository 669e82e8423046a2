"""Calls to the page, as a program and as a clerk would make them."""

import http.client
import json
from types import SimpleNamespace

from tests.servers import eventually

MARKUP = '<img src=x onerror="throw 1"></script><b>é'


def ask(served, method, path, body=None, headers=None, tls=None, as_owner=True):
    owner = dict(served.as_owner("web")) if as_owner else {}
    host, port = served.address["web"].rsplit(":", 1)
    connection = (
        http.client.HTTPSConnection(host, port, timeout=60, context=tls)
        if tls
        else http.client.HTTPConnection(host, port, timeout=60)
    )
    try:
        connection.request(method, path, body, owner | (headers or {}))
        response = connection.getresponse()
        content = response.read()
    finally:
        connection.close()
    data = json.loads(content) if response.headers["content-type"] == "application/json" else {}
    reason = data.get("error", {}).get("reason")
    return SimpleNamespace(
        status=response.status, headers=response.headers, content=content, json=data, reason=reason
    )


def as_file(content, name="applicant.jpg"):
    return {"name": name, "mimeType": "application/octet-stream", "buffer": content}


def upload(page, content, name="applicant.jpg"):
    """Choose a file, and wait for the answer."""
    page.set_input_files("#file", as_file(content, name))
    page.wait_for_selector("#verdict .banner")


def downloaded(page, button):
    """The name and the content of the file that the button saves."""
    with page.expect_download() as waiting:
        press(page, button)
    return waiting.value.suggested_filename, waiting.value.path().read_bytes()


def text_of(place):
    """Without the invisible marks that keep an id's direction to itself."""
    return place.inner_text().replace("\u2068", "").replace("\u2069", "")


def says(place, text):
    eventually(lambda: text in text_of(place))


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def fits_its_window(page):
    return page.locator("html").evaluate("root => root.scrollWidth <= root.clientWidth")


def enrol(page, person):
    page.get_by_label("The applicant's id").fill(person)
    press(page, "Enrol")
