"""A frozen replica, or a change of every address, costs a caller at most ten seconds."""

import signal
import socket
import socketserver
import struct
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

import pytest

from passframe import Remote
from passframe.common.errors import UnavailableError
from passframe.common.serving.client import calling, channel
from tests.servers import eventually
from tests.support import lacking

FIRST, SECOND = "127.0.0.1", "127.0.0.2"
TYPE_A = b"\0\1"


class NameServer(socketserver.BaseRequestHandler):
    """Answers every question for an IPv4 address with the server's `hosts`."""

    def handle(self):
        query, reply_to = self.request
        question = query[12 : query.index(b"\0", 12) + 5]
        hosts = list(self.server.hosts) if question[-4:-2] == TYPE_A else []
        header = query[:2] + struct.pack(">5H", 0x8180, 1, len(hosts), 0, 0)
        records = (struct.pack(">3HIH", 0xC00C, 1, 1, 0, 4) + socket.inet_aton(host) for host in hosts)
        reply_to.sendto(header + question + b"".join(records), self.client_address)


class Cluster:
    def __init__(self, names):
        self.names, self.port, self.replicas = names, 0, {}

    def start(self, host):
        command = [sys.executable, Path(__file__).with_name("replica.py"), host, str(self.port)]
        self.replicas[host] = subprocess.Popen(command, stdout=subprocess.PIPE)
        with self.replicas[host].stdout as printed:
            self.port = int(printed.readline() or lacking(f"the loopback address {host}"))

    def who_answers(self):
        remote = Remote(f"dns://127.0.0.1:{self.names.server_address[1]}/detector.test:{self.port}")
        with calling(remote) as call:
            return channel(remote).unary_unary("/passframe.v1.DetectorService/Detect")(b"", **call).decode()

    def is_answered_by(self, host):
        with suppress(UnavailableError):
            return self.who_answers() == host


@pytest.fixture
def cluster(monkeypatch):
    monkeypatch.setenv("no_grpc_proxy", "detector.test")
    with socketserver.UDPServer(("127.0.0.1", 0), NameServer) as names:
        threading.Thread(target=names.serve_forever, daemon=True).start()
        cluster = Cluster(names)
        try:
            cluster.start(FIRST)
            cluster.start(SECOND)
            yield cluster
        finally:
            for replica in cluster.replicas.values():
                replica.kill()
                replica.wait()
            names.shutdown()


def test_a_frozen_replica_delays_a_call_and_fails_none(cluster):
    cluster.names.hosts = [FIRST, SECOND]
    eventually(lambda: {cluster.who_answers(), cluster.who_answers()} == {FIRST, SECOND})
    cluster.replicas[FIRST].send_signal(signal.SIGSTOP)
    start = time.monotonic()

    assert {cluster.who_answers() for _ in range(10)} == {SECOND}
    assert time.monotonic() - start <= 10


@pytest.mark.parametrize("end", [signal.SIGKILL, signal.SIGSTOP])
def test_a_change_of_every_address_is_followed(cluster, end):
    cluster.names.hosts = [FIRST]
    assert cluster.who_answers() == FIRST
    cluster.names.hosts = [SECOND]
    cluster.replicas[FIRST].send_signal(end)
    start = time.monotonic()

    eventually(lambda: cluster.is_answered_by(SECOND))
    assert time.monotonic() - start <= 10
