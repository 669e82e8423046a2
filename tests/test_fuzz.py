"""A short run of the fuzzer. `python -m benchmarks.fuzz` is the long one."""

from contextlib import closing

import pytest

from benchmarks.fuzz.campaign import ACCEPTED, REFUSED, fuzz, outcomes, shares, sound_inputs
from benchmarks.fuzz.targets import TARGETS
from passframe.common.workers.limits import Limits
from passframe.common.workers.worker import Worker


@pytest.fixture(scope="module")
def worker():
    with closing(Worker(Limits())) as worker:
        yield worker


@pytest.mark.parametrize("name", TARGETS)
def test_sound_inputs_are_accepted_and_mutated_ones_accepted_or_refused(worker, name):
    assert set(outcomes(worker, name, sound_inputs(name))) == {ACCEPTED}

    found = {result.outcome for result in fuzz(worker, name, shares(3000)[name], seed=0)}

    assert REFUSED in found
    assert found <= {ACCEPTED, REFUSED}


def test_the_fuzzer_would_notice_a_crash(worker):
    [outcome] = outcomes(worker, "profiles", [None])

    assert outcome.startswith("AttributeError at ")
