"""Jobs that misbehave in known ways. They are apart from the tests so that a worker loads little."""

import os
import signal
import time

from passframe.common.errors import BadInputError, SetupError
from passframe.common.workers.limits import decoding_limit

_kept = []


def spin(seconds):
    end = time.process_time() + seconds
    while time.process_time() < end:
        pass
    return "done"


def decode_for(seconds, file_bytes=0, times=1):
    for _ in range(times):
        with decoding_limit(file_bytes):
            spin(seconds)
    return "done"


def wait_while_decoding(seconds):
    with decoding_limit(0):
        time.sleep(seconds)
    return "done"


def fill(megabytes, seconds):
    held = b"x" * (megabytes * 10**6)
    time.sleep(seconds)
    return len(held) // 10**6


def leak(megabytes):
    _kept.append(b"x" * (megabytes * 10**6))
    return os.getpid()


def die_if_exists(file):
    if file.exists():
        os._exit(1)


def by_name(item):
    if item == "bad":
        raise BadInputError("BAD", "Bad.", "Mend it.")
    if item == "setup":
        raise SetupError("SETUP", "Not set up.", "Set it up.")
    if item == "crash":
        os.kill(os.getpid(), signal.SIGSEGV)
    if item == "killed":
        os.kill(os.getpid(), signal.SIGKILL)
    if item == "costly":
        decode_for(60)
    if item == "bug":
        raise KeyError(item)
    print("noise")
    return item.upper()
