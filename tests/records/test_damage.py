"""A bad record gives a clear error, quickly and in bounded memory."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import lacking

CLEAR = {"UNREADABLE_RECORD", "UNSUPPORTED_RECORD", "UNREADABLE_IMAGE", "IMAGE_TOO_COSTLY", "IMAGE_TOO_LARGE"}


def outcomes(family):
    """A crash, a kill by the caps or any error but a PassframeError ends the process badly."""
    if sys.platform != "linux":
        lacking("Linux, for the memory cap")
    command = [sys.executable, "-m", "tests.records.damage", family]
    done = subprocess.run(command, capture_output=True, text=True, cwd=Path(__file__).parents[2])
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


@pytest.mark.parametrize("family", ["truncated", "overlong", "deeply_nested"])
def test_bad_record_is_refused(family):
    found = outcomes(family)

    assert "UNREADABLE_RECORD" in found
    assert found.keys() <= CLEAR


def test_mutated_record_is_read_or_refused():
    found = outcomes("mutated")

    assert {"read", "UNREADABLE_RECORD"} <= found.keys() <= {"read", *CLEAR}
