"""A clerk's whole round on the page: under TLS, behind a real proxy, and on Milvus."""

import json
import ssl
from contextlib import contextmanager
from functools import partial
from types import SimpleNamespace

import pytest

from tests.certificates import issue
from tests.deploy.programs import free_port, running
from tests.matcher.conftest import milvus  # noqa: F401
from tests.servers import Served
from tests.support import encoded, hopper
from tests.web.support import ask, upload

PHOTO = encoded(hopper())
AS_GRACE = {"passframe-id": "Gr%C3%A2ce"}
ENVOY = "type.googleapis.com/envoy.extensions"


def work_a_round(call):
    assert call("POST", "/api/check?preview=true", PHOTO).json["preview"].startswith("data:image/jpeg")
    assert call("POST", "/api/crop?profile=token", PHOTO).content.startswith(b"\xff\xd8")
    enrolment = call("POST", "/api/enroll?unless_duplicate=false", PHOTO, AS_GRACE)
    assert enrolment.json["status"] == "enrolled"

    lines = call("POST", "/api/identify", encoded(hopper(), quality=70)).content.splitlines()
    final = json.loads(lines[-1])
    assert (len(lines), final["decision"], final["candidates"][0]["id"]) == (2, "match", "Grâce")

    assert call("GET", "/api/person", headers=AS_GRACE, as_owner=False).status == 401
    assert call("DELETE", "/api/person", headers=AS_GRACE).json["deleted"] == ["Grâce"]
    assert call("GET", "/api/person", headers=AS_GRACE).status == 404


def use_in_a_browser(browser, link):
    """The link alone signs the clerk in, and its token does not stay in the address bar."""
    with browser.new_context(ignore_https_errors=True) as window:
        page = window.new_page()
        with page.expect_response(lambda response: "/api/setup" in response.url) as setup:
            page.goto(link)
        page.wait_for_selector("#drop")
        upload(page, PHOTO)

        assert "search" in setup.value.json()["roles"]
        assert "token" not in page.url


@pytest.fixture(scope="module")
def tls(tmp_path_factory):
    return issue(tmp_path_factory.mktemp("tls"))


def test_under_tls(tls, tmp_path, browser):
    secured = "--tls-cert", tls.cert, "--tls-key", tls.key
    with Served("--workers=1", "--encoder=eigenface", "--gallery", tmp_path / "gallery", *secured) as served:
        work_a_round(partial(ask, served, tls=ssl.create_default_context(cafile=tls.ca)))
        use_in_a_browser(browser, served.link)

    assert served.link.startswith("https://")


@contextmanager
def proxy_to(served, tls, folder):
    """Envoy ends TLS, and offers the page under /photos/ of a site of its own."""
    port, page_port = free_port(), int(served.address["web"].rpartition(":")[2])
    route = {
        "match": {"prefix": "/photos/"},
        "route": {"cluster": "page", "prefix_rewrite": "/", "timeout": "0s"},
    }
    manager = {
        "@type": f"{ENVOY}.filters.network.http_connection_manager.v3.HttpConnectionManager",
        "stat_prefix": "page",
        "route_config": {"virtual_hosts": [{"name": "site", "domains": ["*"], "routes": [route]}]},
        "http_filters": [
            {"name": "router", "typed_config": {"@type": f"{ENVOY}.filters.http.router.v3.Router"}}
        ],
    }
    own = {"certificate_chain": {"filename": str(tls.cert)}, "private_key": {"filename": str(tls.key)}}
    encryption = {
        "@type": f"{ENVOY}.transport_sockets.tls.v3.DownstreamTlsContext",
        "common_tls_context": {"tls_certificates": [own]},
    }
    chain = {
        "filters": [{"name": "http", "typed_config": manager}],
        "transport_socket": {"name": "tls", "typed_config": encryption},
    }
    endpoints = [{"lb_endpoints": [{"endpoint": {"address": loopback(page_port)}}]}]
    resources = {
        "listeners": [{"address": loopback(port), "filter_chains": [chain]}],
        "clusters": [{"name": "page", "load_assignment": {"cluster_name": "page", "endpoints": endpoints}}],
    }
    (folder / "envoy.json").write_text(json.dumps({"static_resources": resources}))
    front = SimpleNamespace(address={"web": f"localhost:{port}"}, as_owner=served.as_owner)

    def call(method, path, *details, **options):
        trusting = ssl.create_default_context(cafile=tls.ca)
        return ask(front, method, f"/photos{path}", *details, tls=trusting, **options)

    options = "-c", folder / "envoy.json", "--disable-hot-restart", "--concurrency", 1
    with running("envoy", *options, folder=folder, ready=lambda: call("GET", "/health").status == 200):
        yield call, f"https://localhost:{port}/photos/#token={served.token['web']}"


def loopback(port):
    return {"socket_address": {"address": "127.0.0.1", "port_value": port}}


def test_behind_a_proxy(tls, tmp_path, browser):
    options = "--workers=1", "--encoder=eigenface", "--allowed-hosts=photos.example"
    with (
        Served(*options, "--gallery", tmp_path / "gallery") as served,
        proxy_to(served, tls, tmp_path) as (call, link),
    ):
        work_a_round(call)
        use_in_a_browser(browser, link)

        own_site = {"host": "photos.example", "origin": "https://photos.example"}
        assert call("GET", "/api/gallery", headers=own_site).status == 200
        assert call("GET", "/api/gallery", headers=own_site | {"origin": "https://b.example"}).status == 403
        assert call("GET", "/api/gallery", headers={"host": "b.example"}).reason == "FOREIGN_HOST"


def test_on_milvus(milvus):  # noqa: F811
    with Served("--workers=1", "--encoder=eigenface", "--gallery", milvus()) as served:
        work_a_round(partial(ask, served))
