"""`passframe serve mosip` through Debian's ActiveMQ. They are in one file so that they share one broker."""

import socket
import threading

import numpy as np
import pytest

import passframe
from examples import mosip_demo
from examples.peers.mosip import CLIENT, request
from tests.mosip import toolkit
from tests.mosip.backlog import backlog
from tests.mosip.support import Site, cbeff_of, face, identify, is_healthy, outcome_of
from tests.servers import Served, eventually


@pytest.fixture(autouse=True)
def gallery(matcher):
    gallery = passframe.Gallery(matcher=matcher.address["matcher"])
    if ids := list(gallery.ids()):
        gallery.delete(*ids)
    return gallery


@pytest.fixture(scope="module")
def standing(broker, share, matcher, tmp_path_factory):
    site = Site(broker, share, matcher, tmp_path_factory.mktemp("site"))
    with site.queues.listen(), site.adapter() as site.served:
        yield site


@pytest.fixture
def site(standing):
    """With its adapter running."""
    standing.queues.as_bytes = False
    return standing


@pytest.fixture
def own_site(broker, share, matcher, tmp_path):
    """With no adapter yet."""
    site = Site(broker, share, matcher, tmp_path)
    yield site
    site.queues.__exit__()


def test_the_toolkit_has_32_cases():
    assert sorted(toolkit.CASES) == list(range(3000, 3032))


@pytest.mark.parametrize("as_bytes", [False, True], ids=["text", "bytes"])
@pytest.mark.parametrize("number", sorted(toolkit.CASES))
def test_compliance_toolkit_case(site, number, as_bytes):
    site.queues.as_bytes = as_bytes

    for message, expected in toolkit.CASES[number](site):
        answer = site.queues.ask(message)

        toolkit.check_form(message, answer)
        assert outcome_of(answer) == expected


def test_ping_count_and_delete(site):
    assert site.outcome(request("ping")) == "ok"
    assert site.outcome(site.insert("A")) == "ok"
    assert site.outcome(request("referenceCount")) == "1"
    assert site.outcome(request("delete", referenceId="A")) == "ok"
    assert site.outcome(request("delete", referenceId="A")) == 12
    assert site.outcome(identify("A")) == 12
    assert site.outcome(request("referenceCount")) == "0"


def test_a_search_waits_for_an_earlier_insert_while_ping_and_pending_jobs_do_not(site):
    assert site.outcome(site.insert("A")) == "ok"
    slow, release = site.insert("B"), threading.Event()
    path = slow["referenceURL"].removeprefix(site.share.origin)
    site.share.routes[path] = lambda handler: (release.wait(60), handler.answer(site.share.files[path]))

    site.queues.send(slow)
    site.queues.send(identify("A"))

    assert site.outcome(request("pendingJobs")) == "2"
    assert site.outcome(request("ping")) == "ok"
    release.set()
    assert [outcome_of(site.queues.receive()) for _ in range(2)] == ["ok", ["B"]]


def test_a_search_by_address_enrols_nobody_and_flags_bound_its_candidates(site, gallery):
    ids = [f"P{number:02}" for number in range(12)]
    for id in ids:
        site.outcome(site.insert(id))
    by_address = request("identify", referenceURL=site.share.share(face("grace")))

    assert site.outcome(by_address) == ids
    assert len(site.outcome(identify("P00", flags={"maxResults": "11", "targetFPIR": "30", "x": "y"}))) == 11
    assert len(site.outcome(identify("P00", flags={"maxResults": 2}))) == 2
    assert site.outcome(identify("P00", [None, "P01"])) == ["P01"]
    assert site.outcome(identify("P00", ["P00"])) == []
    assert len(gallery) == 12


@pytest.mark.parametrize(
    ("content", "failure"),
    [
        (lambda: cbeff_of(np.full((200, 200, 3), 128, np.uint8)), 18),
        (lambda: face("grace").replace(b"<BDB>RkFD", b"<BDB>AAAA"), 16),
        (lambda: b"no XML", 16),
    ],
    ids=["blank photo", "damaged record", "not CBEFF"],
)
def test_unusable_data_gets_its_failure(site, content, failure):
    assert site.outcome(site.insert("A", content())) == failure


def test_a_message_that_is_no_request_is_answered_and_stops_nothing(site):
    assert [site.outcome(body) for body in (b"{", b"[]", b"[" * 100_000)] == [4, 4, 4]
    assert site.outcome(site.insert("A" * 257)) == 4
    assert site.outcome(request("ping")) == "ok"


def test_a_request_that_comes_again_gets_the_same_answer(site):
    insert, delete = site.insert("A", uses=2), request("delete", referenceId="A")

    assert [site.outcome(insert) for _ in range(3)] == ["ok"] * 3  # the third finds its address used up
    assert [site.outcome(delete) for _ in range(2)] == ["ok"] * 2


def test_the_journal_says_who_asked_and_logs_and_metrics_hold_no_id_or_secret(site, gallery):
    insert = site.insert("reference-77")
    site.outcome(insert)
    site.outcome(site.insert("reference-77", uses=0))

    assert next(gallery.history("reference-77")).actor.endswith(f"for MOSIP insert {insert['requestId']}")
    assert site.served.metric("mosip", "passframe_requests_total", method="insert", code="OK") >= 1
    assert site.served.metric("mosip", "passframe_requests_total", method="insert", code="URL_EXPIRED") >= 1
    public = "".join(site.served.lines) + site.served.metrics_text("mosip")
    for private in ("reference-77", CLIENT["secretKey"], site.share.token, "/v1/datashare"):
        assert private not in public


def test_the_demo_finds_the_second_registration(site, capsys):
    mosip_demo.register(site.queues, site.share)

    assert "candidates: hopper (match)" in capsys.readouterr().out


def test_while_the_matcher_is_away_requests_wait_and_health_says_so(own_site, gallery_folder):
    own_site.queues.listen()
    with socket.create_server(("127.0.0.1", 0)) as reserved:
        port = reserved.getsockname()[1]

    with own_site.adapter(f"--matcher=127.0.0.1:{port}") as adapter:
        own_site.queues.send(request("referenceCount"))
        assert own_site.outcome(request("ping")) == 1
        assert not is_healthy(adapter)
        with Served("matcher", "--workers=1", "--gallery", gallery_folder, f"--matcher-grpc-port={port}"):
            assert outcome_of(own_site.queues.receive()) == "0"
            eventually(lambda: is_healthy(adapter))


def test_the_broker_under_tls_must_be_trusted(own_site, broker, tls):
    own_site.queues.listen()
    own_site.queues.send(request("ping"))

    with own_site.adapter(f"--mosip-broker={broker.tls_url}") as distrustful:
        eventually(lambda: distrustful.logged("mosip_broker_lost"))
        assert not is_healthy(distrustful)
    with own_site.adapter(f"--mosip-broker={broker.tls_url}", f"--mosip-ca={tls.ca}"):
        assert outcome_of(own_site.queues.receive()) == "ok"


def test_killing_the_adapter_and_the_broker_loses_none_of_500_requests(own_site, broker, gallery):
    """It comes last, since it cuts every connection to the broker."""
    pairs, enrolled = backlog(own_site, 500)
    for message, _ in pairs:
        own_site.queues.send(message)

    def has_answered(adapter, count):
        return lambda: adapter.metric("mosip", "passframe_requests_total") >= count

    with own_site.adapter() as first:
        eventually(has_answered(first, 100), 300)
        first.process.kill()
    with own_site.adapter() as second:
        eventually(has_answered(second, 100), 300)
        broker.kill()
        assert not has_answered(second, 400)()
        eventually(lambda: not is_healthy(second))
        broker.start()
        own_site.connect()
        own_site.queues.listen()
        expected = {message["requestId"]: outcome for message, outcome in pairs}
        unanswered = set(expected)
        while unanswered:
            answer = own_site.queues.receive()
            assert outcome_of(answer) == expected[answer["requestId"]]
            unanswered.discard(answer["requestId"])
        assert len(second.logged("mosip_broker_connected")) == 2

    assert set(gallery.ids()) == set(enrolled)
