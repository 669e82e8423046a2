"""Fetching and decrypting, against stand-ins on loopback."""

import asyncio
import time
from dataclasses import replace

import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.serialization import pkcs12
from hypothesis import given
from hypothesis import strategies as st

from examples.peers import mosip as peer
from passframe.common.errors import PassframeError
from passframe.mosip import data_share
from passframe.mosip.broker import broker_addresses
from passframe.mosip.decryption import decrypt, load_key
from passframe.mosip.messages import RequestError
from passframe.mosip.settings import MosipSettings

KEY, OTHER_KEY = peer.new_key(), peer.new_key()
SHARED = peer.encrypted(b"content", KEY)


@pytest.fixture(scope="module")
def elsewhere():
    with peer.DataShare() as running:
        yield running


@pytest.fixture(autouse=True)
def short_pauses(monkeypatch):
    monkeypatch.setattr(data_share, "_PAUSES", (0, 0))


def fetched(share, *addresses, **changes):
    """For each address, fetched all at once, its content or the word for its failure."""
    settings = MosipSettings(
        broker="", broker_user=None, broker_password=None, request_queue="", response_queue="",
        origins=share.origin, auth_url=share.origin + peer.AUTH_PATH, app_id=peer.CLIENT["appId"],
        client_id=peer.CLIENT["clientId"], secret_key=peer.CLIENT["secretKey"], key=(), key_password=None,
        ca=None, concurrency=1, fetch_timeout=60, metrics_port=0,
    )  # fmt: skip

    async def fetch_all():
        client = data_share.DataShare(replace(settings, **changes))
        results = await asyncio.gather(*map(client.fetch, addresses), return_exceptions=True)
        await client.close()
        return [r if isinstance(r, bytes) else getattr(r, "detail", None) or r.reason for r in results]

    return asyncio.run(fetch_all())


def routed(share, path, answer):
    share.routes[path] = answer
    return share.origin + path


def test_only_the_configured_origin_is_dialled(share, elsewhere):
    here, there = share.origin.removeprefix("http://"), elsewhere.origin.removeprefix("http://")
    addresses = [
        elsewhere.share(b"content"),
        f"http://{here}@{there}/",
        f"http://{there}#@{here}/",
        f"https://{here}/",
        f"//{here}/",
        "http://127.0.0.1:port/",
        routed(share, "/away", lambda handler: handler.answer(b"", 302, Location=elsewhere.origin)),
    ]

    assert set(fetched(share, *addresses)) == {"ORIGIN_NOT_ALLOWED"}
    assert elsewhere.asked == []


def test_a_redirect_within_the_origins_is_followed_but_not_for_ever(share):
    address = share.share(b"content")
    moved = routed(share, "/moved", lambda handler: handler.answer(b"", 307, Location=address))
    loop = routed(share, "/loop", lambda handler: handler.answer(b"", 302, Location="/loop"))

    content, failure = fetched(share, moved, loop)

    assert (decrypt(content, [share.key]), failure) == (b"content", "TOO_MANY_REDIRECTS")


def test_the_size_is_bounded(share, monkeypatch):
    monkeypatch.setattr(data_share, "_MAX_SHARED_BYTES", 100)
    fits = routed(share, "/fits", lambda handler: handler.answer(b"x" * 100))
    over = routed(share, "/over", lambda handler: handler.answer(b"x" * 101))

    assert fetched(share, fits, over) == [b"x" * 100, "TOO_LARGE"]


def test_an_answer_that_trickles_is_given_up(share):
    def trickle(handler):
        handler.wfile.write(b"HTTP/1.1 200 OK\r\nX-Slow: ")
        for _ in range(600):
            handler.wfile.write(b"x")
            time.sleep(0.05)

    unsigned = {"auth_url": None, "client_id": None}
    assert fetched(share, routed(share, "/slow", trickle), fetch_timeout=0.3, **unsigned) == ["TOO_SLOW"]


@pytest.mark.parametrize(("faults", "expected"), [(2, b"content"), (3, "NO_ANSWER")])
def test_a_passing_fault_is_tried_again(share, faults, expected):
    statuses = iter([503] * faults + [200])
    address = routed(share, "/flaky", lambda handler: handler.answer(b"content", next(statuses)))

    assert fetched(share, address) == [expected]


def test_an_unknown_address_is_told_from_an_expired_one(share):
    unknown = f"{share.origin}/v1/datashare/get/unknown"

    assert fetched(share, unknown, share.share(b"", uses=0)) == ["SHARE_REFUSED", "URL_EXPIRED"]


def test_many_fetches_sign_in_once(share):
    before = share.sign_ins

    results = fetched(share, *(share.share(b"content") for _ in range(8)))

    assert all(isinstance(result, bytes) for result in results)
    assert share.sign_ins == before + 1


def test_a_wrong_secret_is_the_operators_fault_and_not_the_requests(share):
    assert fetched(share, share.share(b"content"), secret_key="wrong") == ["MOSIP_AUTH_REFUSED"]


@pytest.mark.parametrize("changes", [{"origins": None}, {"origins": "mosip.example"}, {"secret_key": None}])
def test_settings_that_cannot_work_stop_the_start(share, changes):
    with pytest.raises(PassframeError, match="--mosip-"):
        fetched(share, **changes)


@pytest.mark.parametrize(
    "text", ["", "tcp://127.0.0.1:61616", "stomp://me:secret@127.0.0.1", "stomp://x:port"]
)
def test_a_broker_is_named_by_stomp_addresses_alone(text):
    with pytest.raises(PassframeError, match="STOMP") as raised:
        broker_addresses(text)
    assert "secret" not in str(raised.value)


@pytest.mark.parametrize("old_nonce_bytes", [0, 16, 32])
def test_each_layout_opens_with_any_of_the_keys(old_nonce_bytes):
    assert decrypt(peer.encrypted(b"content", KEY, old_nonce_bytes), [OTHER_KEY, KEY]) == b"content"


@given(st.integers(0, len(SHARED) - 2))
def test_data_that_is_cut_short_never_opens(length):
    with pytest.raises(RequestError, match="NOT_DECRYPTED"):
        decrypt(SHARED[:length], [KEY])


def test_a_keystore_needs_its_password(tmp_path):
    locked = serialization.BestAvailableEncryption(b"right")
    (file := tmp_path / "partner.p12").write_bytes(
        pkcs12.serialize_key_and_certificates(b"", KEY, None, None, locked)
    )

    assert decrypt(SHARED, [load_key(file, "right")]) == b"content"
    with pytest.raises(PassframeError, match="mosip-key-password"):
        load_key(file, "wrong")
