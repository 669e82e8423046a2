"""Who a service takes its caller to be, and how a server with no tokens file keeps strangers out."""

import json
import pwd
import ssl
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from urllib.parse import quote

import grpc
import pytest

import passframe
from passframe import Gallery, Remote
from passframe.common.caller import Role
from passframe.common.errors import BadInputError, SetupError, UnauthenticatedError
from passframe.common.serving.access import Access
from passframe.common.serving.owner_token import owner_token, published
from passframe.common.serving.tokens import Tokens
from passframe.services.matcher.servicer import MatcherServicer
from passframe.v1.matcher_pb2 import DeleteRequest, ListRequest
from passframe.v1.matcher_pb2_grpc import MatcherServiceStub
from tests.certificates import issue
from tests.servers import Served
from tests.support import encoded, hopper
from tests.web.support import ask

TOKEN, OTHER = "counter-0123456789ab", "booth-0123456789abcd"
BEARER = {"authorization": f"Bearer {TOKEN}"}
PHOTO = encoded(hopper())


def tokens_of(folder, text):
    (folder / "tokens").write_text(text)
    return Tokens(folder / "tokens")


@pytest.mark.parametrize(
    "line",
    [
        f"{TOKEN} search,overrule name=Zoë at 3",
        f'\t{TOKEN}\tSearch, Overrule,  Name = "Zoë  at 3" \r\n\r\n',
        f"{TOKEN} search name=Zoë at 3\n{TOKEN} overrule name=Zoë at 3",
    ],
)
def test_a_token_is_known_by_its_name(tmp_path, line):
    caller = tokens_of(tmp_path, line).caller_with(TOKEN)

    assert (caller.name, caller.roles) == ("token:Zoë at 3", {Role.CHECK, Role.SEARCH, Role.OVERRULE})


def test_tokens_without_names_are_told_apart_but_not_given_away(tmp_path):
    tokens = tokens_of(tmp_path, f"{TOKEN} search  # was name=x\n{OTHER} search")
    one, other = (tokens.caller_with(token).name for token in (TOKEN, OTHER))

    assert one != other
    assert len(one) == len("token:") + 8
    assert one.removeprefix("token:") not in TOKEN


@pytest.mark.parametrize("text", [f"{TOKEN} search name=", f"{TOKEN} search name=a\n{TOKEN} enroll name=b"])
def test_a_token_has_one_name(tmp_path, text):
    with pytest.raises(SetupError, match="name"):
        tokens_of(tmp_path, text)


@pytest.mark.parametrize("rest", [f"{OTHER} search", f"{OTHER} search\noops", "", None])
def test_a_removed_token_stops_working_at_once_whatever_else_is_in_the_file(tmp_path, rest):
    tokens = tokens_of(tmp_path, f"{TOKEN} search")
    assert tokens.caller_with(TOKEN)

    if rest is None:
        (tmp_path / "tokens").unlink()
    else:
        (tmp_path / "tokens").write_text(rest)

    assert not tokens.caller_with(TOKEN)
    assert bool(tokens.caller_with(OTHER)) == bool(rest)


def test_a_caller_can_give_up_roles_and_name_a_clerk_but_gains_nothing(tmp_path):
    access = Access(tokens=tokens_of(tmp_path, f"{TOKEN} search,enroll name=portal"))

    caller = access.identify(
        BEARER | {"passframe-roles": "enroll,delete", "passframe-on-behalf-of": quote("Zoë")}
    )

    assert (str(caller), caller.roles) == ("token:portal for Zoë", {Role.CHECK, Role.ENROLL})


@pytest.mark.parametrize("note", ["a%0Ab", "%ff", "x" * 501])
def test_a_note_is_one_short_line(tmp_path, note):
    with pytest.raises(BadInputError):
        Access(mesh_auth=True).identify({"passframe-on-behalf-of": note})


def test_a_mesh_names_the_caller():
    chain = "By=spiffe://a;URI=spiffe://forged,By=spiffe://b;Hash=1;URI=spiffe://cluster.local/ns/x/sa/portal"

    caller = Access(mesh_auth=True).identify({"x-forwarded-client-cert": chain})

    assert caller.name == "mesh:spiffe://cluster.local/ns/x/sa/portal"


@pytest.fixture(scope="module")
def default(tmp_path_factory):
    with Served(
        "--workers=1", "--encoder=eigenface", "--gallery", tmp_path_factory.mktemp("default") / "g"
    ) as served:
        yield served


def test_by_default_a_stranger_can_check_a_photo_but_not_touch_the_gallery(default):
    matcher = MatcherServiceStub(grpc.insecure_channel(default.address["matcher"]))
    for call in (matcher.List.future(ListRequest()), matcher.Delete.future(DeleteRequest(ids=["a"]))):
        assert call.code() == grpc.StatusCode.UNAUTHENTICATED
    for headers in ({}, BEARER):
        for method in ("GET", "DELETE"):
            answer = ask(
                default, method, "/api/person", headers=headers | {"passframe-id": "a"}, as_owner=False
            )
            assert answer.status == 401
        assert ask(default, "POST", "/api/check", PHOTO, headers, as_owner=False).status == 200
    assert passframe.check(PHOTO, analyzer=Remote(default.address["analyzer"], "stale")).face


def test_the_owner_finds_the_token_without_being_told(default):
    address = default.address["matcher"]
    Gallery(matcher=address).enroll(PHOTO, "grace")
    command = "gallery", "stats", "--json", "--matcher", address.replace("127.0.0.1", "localhost")

    printed = subprocess.run([sys.executable, "-m", "passframe", *command], capture_output=True, check=True)

    assert json.loads(printed.stdout)["people"] == 1
    assert ask(default, "GET", "/api/person", headers={"passframe-id": "grace"}).status == 200


def test_another_user_does_not_find_it(default, tmp_path, monkeypatch):
    [file] = (Path(entry["token_file"]) for entry in default.logged("serving") if entry.get("token_file"))
    assert [path.stat().st_mode & 0o777 for path in (file, file.parent)] == [0o600, 0o700]
    assert owner_token(default.address["detector"]) is None  # no other port is offered it

    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path))
    with pytest.raises(UnauthenticatedError):
        Gallery(matcher=default.address["matcher"]).stats()


def test_the_token_lasts_as_long_as_its_server_and_a_user_needs_no_home(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path))
    with published(TOKEN, "127.0.0.1:1"):
        assert owner_token("localhost:1") == TOKEN
    assert owner_token("localhost:1") is None

    monkeypatch.delenv("XDG_STATE_HOME")
    monkeypatch.delenv("HOME")
    monkeypatch.setattr(pwd, "getpwuid", {}.__getitem__)
    monkeypatch.chdir(tmp_path)
    with published(None, "127.0.0.1:1"):
        assert owner_token("127.0.0.1:1") is None


def test_a_page_that_runs_apart_lends_the_token_only_to_its_own_link(default):
    with Served("web", f"--matcher={default.address['matcher']}") as page:
        assert ask(page, "GET", "/api/gallery").status == 200
        for headers in ({}, BEARER):
            assert ask(page, "GET", "/api/gallery", headers=headers, as_owner=False).status == 401


def test_every_call_on_the_gallery_needs_a_role():
    # Verify compares two photos, and asks for a role itself when it is given an id.
    assert set(MatcherServicer.descriptor.methods_by_name) - set(MatcherServicer.roles) == {"Verify"}


def test_the_journal_names_a_certificate_the_same_through_the_page_as_over_grpc(tmp_path):
    tls = issue(tmp_path / "tls", common_name="Desk 4")
    browser = ssl.create_default_context(cafile=tls.ca)
    browser.load_cert_chain(tls.cert, tls.key)
    secured = "--tls-cert", tls.cert, "--tls-key", tls.key, "--tls-client-ca", tls.ca
    with Served("--workers=1", "--encoder=eigenface", "--gallery", tmp_path / "gallery", *secured) as served:
        remote = Remote(served.address["matcher"], None, tls.ca, tls.cert, tls.key)
        Gallery(matcher=remote).enroll(PHOTO, "grace")
        Gallery(matcher=replace(remote, on_behalf_of="Zoë")).get("grace")
        for note in ({}, {"passframe-on-behalf-of": quote("Zoë")}):
            ask(served, "GET", "/api/person", headers={"passframe-id": "grace"} | note, tls=browser)

    actors = [entry.actor for entry in Gallery(tmp_path / "gallery").history("grace")]
    assert actors[:4] == ["certificate:Desk 4", "certificate:Desk 4 for Zoë"] * 2
