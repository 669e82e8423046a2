"""Real servers for tests, and waiting for what they do."""

import time

from benchmarks.servers import FREE_PORTS, Served

__all__ = ["FREE_PORTS", "Served", "eventually"]


def eventually(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.02)
    return result
