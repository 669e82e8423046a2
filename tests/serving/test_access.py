"""Tokens, TLS, and where a server may listen."""

import grpc
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc

import passframe
from passframe import Remote
from passframe.common.caller import Role
from passframe.common.errors import (
    BadInputError,
    ForbiddenError,
    SetupError,
    UnauthenticatedError,
    UnavailableError,
)
from passframe.common.serving.access import Access
from passframe.common.serving.client import calling, channel
from passframe.common.serving.tls import ServerTls
from passframe.common.serving.tokens import Tokens
from tests.certificates import issue
from tests.servers import Served
from tests.support import encoded, hopper

PHOTO = encoded(hopper())
SEARCHER, CLERK = "searcher-0123456789", "clerk-0123456789abc"


def tokens_in(folder, text=f"# booths\n{SEARCHER} search\n\n{CLERK}  Search, Enroll\r\n"):
    (file := folder / "tokens").write_text(text, encoding="utf-8-sig")
    return file


@pytest.fixture(scope="module")
def tls(tmp_path_factory):
    return issue(tmp_path_factory.mktemp("tls"))


def test_a_token_has_only_its_own_roles(tmp_path):
    access = Access(tokens=Tokens(tokens_in(tmp_path)))

    access.identify({"authorization": f"bearer {CLERK}"}).require(Role.ENROLL)
    access.identify({"authorization": f"Bearer {SEARCHER}"}).require(Role.CHECK)
    for token, role in ((SEARCHER, Role.ENROLL), (CLERK, Role.DELETE), (CLERK, Role.OVERRULE)):
        with pytest.raises(ForbiddenError):
            access.identify({"authorization": f"Bearer {token}"}).require(role)
    for header in ("", "Bearer", CLERK, f"Basic {CLERK}", f"Bearer {CLERK}x"):
        with pytest.raises(UnauthenticatedError):
            access.identify({"authorization": header})


@pytest.mark.parametrize("text", ["", "short search", f"{CLERK}", f"{CLERK} admin"])
def test_a_bad_tokens_file_is_refused_without_quoting_a_token(tmp_path, text):
    with pytest.raises(SetupError, match="tokens file") as caught:
        Tokens(tokens_in(tmp_path, text))

    assert CLERK not in str(caught.value)


def test_listening_beyond_loopback_needs_authentication(tmp_path, tls):
    for encryption in (None, ServerTls(tls.cert, tls.key, None)):
        with pytest.raises(SetupError, match="anyone on the network"):
            Access("0.0.0.0", tls=encryption)

    Access("0.0.0.0", mesh_auth=True)
    Access("0.0.0.0", tokens=Tokens(tokens_in(tmp_path)))
    Access("0.0.0.0", tls=ServerTls(tls.cert, tls.key, tls.ca))


def test_tls_files_that_do_not_fit_are_named(tls):
    with pytest.raises(SetupError, match="TLS files"):
        ServerTls(tls.ca, tls.key, None)


def test_the_callers_token_is_needed_and_is_passed_to_the_detector(tmp_path):
    guarded = "--workers=1", "--tokens-file", tokens_in(tmp_path)
    with (
        Served("detector", *guarded) as detector,
        Served("analyzer", *guarded, "--detector", detector.address["detector"]) as served,
    ):
        address = served.address["analyzer"]
        assert passframe.check(PHOTO, analyzer=Remote(address, SEARCHER)).face
        for token in (None, "wrong"):
            with pytest.raises(UnauthenticatedError):
                passframe.check(PHOTO, analyzer=Remote(address, token))
        probe = health_pb2_grpc.HealthStub(grpc.insecure_channel(address))
        assert probe.Check(health_pb2.HealthCheckRequest()).status == health_pb2.HealthCheckResponse.SERVING

    assert SEARCHER not in "".join(served.lines + detector.lines)


def test_mutual_tls_admits_only_certificates_of_the_chosen_authority(tls, tmp_path):
    stranger = issue(tmp_path)
    secured = "--tls-cert", tls.cert, "--tls-key", tls.key, "--tls-client-ca", tls.ca
    with Served("detector", "--workers=1", *secured) as served:
        address = served.address["detector"]
        assert passframe.crop(
            PHOTO, "token", detector=Remote(address, None, tls.ca, tls.cert, tls.key)
        ).content
        for files in ((), (tls.ca,), (tls.ca, stranger.cert, stranger.key)):
            with pytest.raises(UnavailableError):
                passframe.crop(PHOTO, "token", detector=Remote(address, None, *files))


def test_a_missing_tls_file_is_a_clear_error(tmp_path):
    with pytest.raises(BadInputError, match="TLS file cannot be read"):
        channel(Remote(f"unix:{tmp_path}/socket", tls_ca=tmp_path / "absent.pem"))


@pytest.mark.parametrize("token", [f"“{CLERK}”", f"{CLERK}\n{SEARCHER}"])
def test_a_token_that_cannot_be_sent_is_not_blamed_on_the_service(token, tmp_path):
    with pytest.raises(UnauthenticatedError), calling(Remote(f"unix:{tmp_path}/socket", token)):
        pass
