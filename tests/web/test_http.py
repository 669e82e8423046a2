"""The page's HTTP calls: they agree with the Python API, and refuse what they should."""

import json
import os
import socket
import subprocess
import sys
from urllib.parse import quote

import pytest

import passframe
from benchmarks.servers import FREE_PORTS
from passframe.common.photo import MAX_BYTES
from passframe.report_json import report_json
from tests.servers import Served, eventually
from tests.support import astronaut, encoded, hopper
from tests.web.support import MARKUP, ask


def test_a_check_agrees_with_the_python_api(served):
    photo = encoded(hopper())
    answer = ask(served, "POST", "/api/check?profile=us&crop=true", photo)

    local = report_json(passframe.check(photo, "us", crop=True))
    assert (answer.json["verdict"], answer.json["problems"]) == (local["verdict"], local["problems"])
    assert {"face", "iris", "mouth"} <= {shape["part"] for shape in answer.json["overlay"]}
    assert answer.headers["cache-control"] == "no-store"


@pytest.mark.parametrize(
    ("query", "reason"),
    [
        ("profle=us", "BAD_QUERY"),
        ("crop=maybe", "BAD_QUERY"),
        ("profile=rules.toml", "UNKNOWN_PROFILE"),
        ("eyes=1,2,3", "BAD_EYES"),
        ("eyes=nan,1,50,1", "BAD_EYES"),
    ],
)
def test_a_bad_option_is_refused_with_its_reason(served, query, reason):
    answer = ask(served, "POST", f"/api/check?{query}", encoded(hopper()))

    assert (answer.status, answer.reason) == (400, reason)


def test_an_oversized_upload_is_refused_before_any_of_it_is_sent(served):
    answer = ask(served, "POST", "/api/check", headers={"content-length": str(MAX_BYTES + 1)})

    assert (answer.status, answer.reason) == (413, "IMAGE_TOO_LARGE")


def test_an_upload_that_states_no_length_is_cut_off_at_the_limit(served):
    answer = ask(served, "POST", "/api/check", (bytes(10**6) for _ in range(MAX_BYTES // 10**6 + 1)))

    assert (answer.status, answer.reason) == (413, "IMAGE_TOO_LARGE")


@pytest.mark.parametrize("host", ["evil.example", "localhost.evil.example:8080", "[", ""])
def test_a_foreign_host_is_refused_except_by_the_probe(served, host):
    assert ask(served, "GET", "/", headers={"host": host}).reason == "FOREIGN_HOST"
    assert ask(served, "GET", "/health", headers={"host": host}).status == 200


@pytest.mark.parametrize(
    "headers",
    [
        {"origin": "http://evil.example"},
        {"origin": "null"},
        {"origin": "http://127.0.0.1:1"},
        {"sec-fetch-site": "cross-site"},
        {"sec-fetch-site": "same-site"},
    ],
)
def test_another_site_cannot_call(served, headers):
    assert (
        ask(served, "DELETE", "/api/person", headers=headers | {"passframe-id": "a"}).reason == "CROSS_SITE"
    )


def test_another_site_may_link_to_the_page_but_not_frame_it(served):
    link = ask(served, "GET", "/", headers={"sec-fetch-site": "cross-site", "sec-fetch-dest": "document"})

    assert link.status == 200
    assert "frame-ancestors 'none'" in link.headers["content-security-policy"]


def test_only_enrolment_keeps_a_photo_and_no_id_is_logged(served):
    photo, named = encoded(astronaut()), {"passframe-id": quote(MARKUP), "x-request-id": "counter-7"}
    ask(served, "POST", "/api/check", photo)
    ask(served, "POST", "/api/identify", photo)
    assert ask(served, "GET", "/api/gallery").json["people"] == 0

    assert ask(served, "POST", "/api/enroll", photo, named).json["status"] == "enrolled"
    results = list(map(json.loads, ask(served, "POST", "/api/identify", photo).content.splitlines()))
    assert ask(served, "DELETE", "/api/person", headers=named).json["deleted"] == [MARKUP]

    assert [result["final"] for result in results] == [False, True]
    assert results[-1]["candidates"][0]["id"] == MARKUP
    assert ask(served, "GET", "/api/person", headers=named).status == 404
    traced = {call["service"] for call in served.logged("call") if call["request_id"] == "counter-7"}
    assert traced == {"web", "matcher"}
    assert "onerror" not in "".join(served.lines)


def test_alone_it_reaches_services_apart_and_names_one_that_is_down(apart, nowhere):
    with Served("web", *apart, f"--matcher={nowhere}", "--allowed-hosts=a.example,Photos.example") as web:
        answer = ask(web, "POST", "/api/crop", encoded(hopper()), {"host": "photos.example"})
        down = ask(web, "POST", "/api/identify", encoded(hopper()))

    assert answer.content.startswith(b"\xff\xd8")
    assert (down.status, down.reason) == (503, "SERVICE_UNAVAILABLE")


def test_calls_to_loopback_do_not_go_through_the_sites_proxy(apart, nowhere):
    environment = {name: value for name, value in os.environ.items() if "proxy" not in name.lower()}
    with Served("web", *apart, env=environment | {"http_proxy": f"http://{nowhere}"}) as web:
        assert ask(web, "GET", "/api/gallery").status == 200


def test_a_port_in_use_is_an_error(served, apart):
    port = served.address["web"].rsplit(":", 1)[1]
    command = [sys.executable, "-m", "passframe", "serve", "web", *FREE_PORTS, *apart, f"--http-port={port}"]
    result = subprocess.run(command, capture_output=True, text=True, timeout=60)

    assert result.returncode == 2
    assert "PORT_IN_USE" in result.stderr


def test_on_sigterm_an_upload_under_way_is_finished_before_the_services_stop(nowhere):
    photo = encoded(hopper())
    options = "--workers=1", "--drain-delay=1", f"--matcher={nowhere}"
    with Served("detector", "analyzer", "web", *options) as served:
        host, port = served.address["web"].rsplit(":", 1)
        with socket.create_connection((host, port), 60) as clerk:
            head = f"POST /api/crop HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(photo)}\r\n\r\n"
            clerk.sendall(head.encode() + photo[:100])
            served.process.terminate()
            eventually(lambda: ask(served, "GET", "/health").status == 503)
            eventually(lambda: _is_closed(host, port))
            clerk.sendall(photo[100:])

            assert clerk.recv(100).startswith(b"HTTP/1.1 200")
        assert served.wait() == 0


def _is_closed(host, port):
    with socket.socket() as probe:
        return probe.connect_ex((host, int(port))) != 0
