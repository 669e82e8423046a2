"""Calls to the page, as a program and as a clerk would make them."""

import http.client
import json
from types import SimpleNamespace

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


def upload(page, content, name="applicant.jpg"):
    """Choose a file, and wait for the answer."""
    page.set_input_files("#file", {"name": name, "mimeType": "application/octet-stream", "buffer": content})
    page.wait_for_selector("#verdict .banner")


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def fits_its_window(page):
    return page.locator("html").evaluate("root => root.scrollWidth <= root.clientWidth")
