"""The page is never a way round tokens, roles or mutual TLS."""

import http.client
import ssl
from contextlib import closing

import pytest
import trustme

from tests import certificates
from tests.servers import Served
from tests.support import encoded, hopper
from tests.web.support import ask, enrol, press, upload

CHECKER, SEARCHER, ENROLLER = (f"{name}-0123456789abcdef" for name in ("checker", "searcher", "enroller"))


def bearer(token):
    return {"authorization": f"Bearer {token}"}


@pytest.fixture(scope="module")
def tokens(tmp_path_factory):
    file = tmp_path_factory.mktemp("access") / "tokens"
    file.write_text(f"{CHECKER} check\n{SEARCHER} search\n{ENROLLER} enroll\n")
    return file


@pytest.fixture(scope="module")
def guarded(tokens, apart):
    """The page holds the tokens; the services behind it ask for none."""
    with Served("web", *apart, "--tokens-file", tokens, "--token", SEARCHER) as web:
        yield web


@pytest.fixture(scope="module")
def no_matcher(nowhere):
    return f"--matcher={nowhere}"


def addresses_of(served):
    return [f"--{name}={served.address[name]}" for name in ("detector", "analyzer")]


@pytest.mark.parametrize("headers", [{}, bearer("not-a-token-at-all"), {"authorization": CHECKER}])
def test_a_stranger_is_refused_before_the_upload_is_read(guarded, headers):
    answer = ask(guarded, "POST", "/api/check", headers=headers | {"content-length": "1000"})

    assert (answer.status, answer.reason) == (401, "TOKEN_REQUIRED")
    assert ask(guarded, "GET", "/health").status == 200


@pytest.mark.parametrize(
    ("token", "method", "path"),
    [
        (CHECKER, "POST", "/api/identify"),
        (CHECKER, "GET", "/api/person"),
        (CHECKER, "GET", "/api/gallery"),
        (SEARCHER, "POST", "/api/enroll"),
        (SEARCHER, "DELETE", "/api/person"),
        (ENROLLER, "POST", "/api/enroll"),  # its duplicate check would name others
        (ENROLLER, "POST", "/api/enroll?unless_duplicate=false&if_enrolled=replace"),
    ],
)
def test_each_call_needs_its_role(guarded, token, method, path):
    answer = ask(guarded, method, path, headers=bearer(token) | {"passframe-id": "a"})

    assert (answer.status, answer.reason) == (403, "ROLE_REQUIRED")


def test_the_clerks_token_is_forwarded_and_the_servers_own_never_stands_in(tokens, no_matcher):
    with (
        Served("detector", "analyzer", "--workers=1", "--tokens-file", tokens) as behind,
        Served("web", *addresses_of(behind), no_matcher, "--token", CHECKER) as web,
    ):
        assert ask(web, "POST", "/api/crop", encoded(hopper())).status == 401
        assert ask(web, "POST", "/api/crop", encoded(hopper()), bearer(CHECKER)).status == 200


def test_under_mutual_tls_it_wants_a_certificate_and_reaches_the_service_beside_it(tmp_path, no_matcher):
    # The server's certificate names no loopback address, and the clerks' authority did not sign it.
    clerk, authority, own = certificates.issue(tmp_path), trustme.CA(), tmp_path / "own.pem"
    authority.issue_cert("photos.example").private_key_and_cert_chain_pem.write_to_path(own)
    context = ssl.create_default_context()
    context.check_hostname = False
    authority.configure_trust(context)
    tls = "--tls-cert", own, "--tls-key", own, "--tls-client-ca", clerk.ca
    with Served("detector", "analyzer", "web", "--workers=1", no_matcher, *tls) as served:
        with pytest.raises((ssl.SSLError, ConnectionError)):
            ask(served, "GET", "/api/setup", tls=context)
        context.load_cert_chain(clerk.cert, clerk.key)

        assert ask(served, "POST", "/api/crop", encoded(hopper()), tls=context).status == 200


def test_it_lends_its_certificate_only_to_callers_whom_it_has_authenticated(tmp_path, tokens, no_matcher):
    files = certificates.issue(tmp_path)
    own, context = (
        ("--tls-cert", files.cert, "--tls-key", files.key),
        ssl.create_default_context(cafile=files.ca),
    )
    with Served("detector", "analyzer", "--workers=1", *own, "--tls-client-ca", files.ca) as behind:
        page = "web", *addresses_of(behind), no_matcher, *own, "--tls-ca", files.ca
        with Served(*page) as open_to_all, Served(*page, "--tokens-file", tokens) as guarded:
            call = "POST", "/api/crop", encoded(hopper()), bearer(CHECKER), context

            assert ask(open_to_all, *call).reason == "SERVICE_UNAVAILABLE"
            assert ask(guarded, *call).status == 200


def test_an_idle_https_connection_does_not_hold_up_the_stop(tmp_path, apart):
    files = certificates.issue(tmp_path)
    with Served("web", *apart, "--tls-cert", files.cert, "--tls-key", files.key, "--grace=25") as web:
        context = ssl.create_default_context(cafile=files.ca)
        with closing(http.client.HTTPSConnection(web.address["web"], context=context)) as idle:
            idle.request("GET", "/health")
            idle.getresponse().read()
            web.process.terminate()

            assert web.wait() == 0
    assert "timeout graceful shutdown" not in "".join(web.lines)


def test_the_clerk_signs_in_and_sees_only_what_the_role_allows(tab, expect, guarded):
    tab.goto(f"http://{guarded.address['web']}/")
    tab.get_by_label("Access token").fill("wrong")
    press(tab, "Sign in")
    expect(tab.locator("#sign-in")).to_contain_text("not accepted")
    tab.get_by_label("Access token").fill(CHECKER)
    press(tab, "Sign in")
    tab.wait_for_selector("#drop")
    upload(tab, encoded(hopper()))

    expect(tab.locator("#downloads")).to_be_visible()
    expect(tab.locator("#duplicates")).to_be_hidden()
    expect(tab.get_by_text("Enrolled people").first).to_be_hidden()
    press(tab, "Sign out")
    expect(tab.locator("#sign-in")).to_be_visible()


def test_another_token_starts_the_page_afresh_and_an_enroller_is_told_of_no_search(tab, expect, tmp_path):
    (tmp_path / "tokens").write_text(f"{SEARCHER} search\n{ENROLLER} enroll\n")
    with Served(
        "--workers=1", "--gallery", tmp_path / "gallery", "--tokens-file", tmp_path / "tokens"
    ) as served:
        tab.goto(f"http://{served.address['web']}/#token={SEARCHER}")
        tab.wait_for_selector("#drop")
        upload(tab, encoded(hopper()))
        press(tab, "Search for duplicates")
        expect(tab.locator("#decision")).to_contain_text("No match")
        tab.evaluate("sessionStorage.setItem('passframe-token', 'withdrawn')")
        press(tab, "Search for duplicates")
        tab.get_by_label("Access token").fill(ENROLLER)
        with tab.expect_navigation():
            tab.keyboard.press("Enter")

        tab.wait_for_selector("#drop")
        expect(tab.locator("#stage")).to_be_hidden()
        expect(tab.get_by_role("link")).to_have_text(["Check a photo"])
        upload(tab, encoded(hopper()))
        expect(tab.locator("#search")).to_be_hidden()
        enrol(tab, "grace")
        expect(tab.locator("#enrolment")).to_contain_text("No search for duplicates was made")
