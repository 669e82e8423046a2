"""What Orthanc cannot be made to do, from stand-ins on loopback."""

import json
import sys
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from pydicom import uid
from pynetdicom import AE, evt

from passframe import PassframeError, dicom
from passframe.dicom import Archive
from tests.dicom.files import reason, small


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.rfile.read(int(self.headers.get("content-length", 0)))
        self.server.asked.append(self.headers)
        status, headers, body = self.server.answers.pop(0)
        self.send_response(status)
        for header in headers.items():
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(body if isinstance(body, bytes) else json.dumps(body).encode())

    do_POST = do_GET

    def log_message(self, *_):
        pass


@contextmanager
def answering(*answers):
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.answers, server.asked = list(answers), []
        server.address = f"http://127.0.0.1:{server.server_port}/web"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def listing(patient, instance="1.3"):
    values = {"00100020": patient, "00080016": uid.VLPhotographicImageStorage}
    values |= {"0020000D": "1.1", "0020000E": "1.2", "00080018": instance}
    return [{tag: {"Value": [value]} for tag, value in values.items()}]


def file_answer(content):
    return 200, {"content-type": "application/dicom"}, content


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        ((202, {}, {"00081198": {"Value": [{"00081197": {"Value": [272]}}]}}), "ARCHIVE_REFUSED_FILE"),
        ((409, {}, b""), "ARCHIVE_REFUSED_FILE"),
        ((200, {}, b"<html>Please sign in</html>"), "ARCHIVE_BAD_ANSWER"),
        ((200, {}, {}), "ARCHIVE_BAD_ANSWER"),
        ((307, {"location": "/elsewhere"}, b""), "ARCHIVE_BAD_ANSWER"),
        ((503, {}, b""), "ARCHIVE_UNREACHABLE"),
    ],
)
def test_only_a_receipt_counts_as_stored(answer, expected):
    with answering(answer) as server:
        assert reason(dicom.send, small("A1"), Archive(server.address, token="the-token")) == expected

    assert [headers["authorization"] for headers in server.asked] == ["Bearer the-token"]


def test_a_file_of_another_patient_is_dropped_whatever_the_listing_says():
    with answering((200, {}, listing("A1")), file_answer(small("B2"))) as server:
        assert reason(dicom.fetch, "A1", server.address) == "NO_PHOTOS"


def test_a_listed_uid_that_is_none_is_never_put_in_an_address():
    with answering((200, {}, listing("A1", "../other"))) as server:
        assert reason(dicom.fetch, "A1", server.address) == "NO_PHOTOS"

    assert len(server.asked) == 1


def test_a_page_that_the_archive_cut_short_is_not_the_last():
    pages = (200, {"warning": "299 more"}, listing("A1")), (200, {}, listing("A1", "1.4"))

    with answering(*pages, file_answer(small("A1")), file_answer(small("A1"))) as server:
        assert len(dicom.fetch("A1", server.address)) == 2


def test_c_store_names_its_user_and_reports_each_status():
    statuses, identities = [0xB000, 0xA700, 0], []

    def admit(event):
        identities.append((event.primary_field, event.secondary_field))
        return True, None

    entity = AE("PACS")
    entity.add_supported_context(uid.VLPhotographicImageStorage, uid.JPEGBaseline8Bit)
    handlers = [(evt.EVT_C_STORE, lambda event: statuses.pop(0)), (evt.EVT_USER_ID, admit)]
    server = entity.start_server(("127.0.0.1", 0), block=False, evt_handlers=handlers)
    try:
        archive = Archive(f"dicom://PACS@127.0.0.1:{server.server_address[1]}", "clerk", "secret")
        coerced, refused, stored = dicom.send_many([small("A1")] * 3, archive)
    finally:
        server.shutdown()

    assert "B000 (Coercion" in coerced.warning
    assert "A700 (Refused: Out of Resources)" in refused.cause
    assert (stored.warning, identities) == ("", [(b"clerk", b"secret")])


@pytest.mark.parametrize(
    "address",
    [
        "pacs:104",
        "dicom://pacs:104",
        f"dicom://{'A' * 17}@pacs",
        "dicom://A@pacs:port",
        "https://a:b@pacs/",
        "ftp://pacs",
    ],
)
def test_a_bad_address_is_refused(address):
    assert reason(Archive, address) == "BAD_ADDRESS"


def test_tls_files_are_not_ignored_on_a_plain_address(tmp_path):
    assert reason(Archive, "dicom://A@pacs", tls_ca=tmp_path) == "BAD_TLS_FILES"


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.delitem(sys.modules, "passframe.dicom.web", raising=False)
    monkeypatch.setitem(sys.modules, "httpx", None)

    with pytest.raises(PassframeError, match="`dicom` extra"):
        dicom.fetch("A1", "http://127.0.0.1:1/web")
