"""A short run of the fuzzer. `python -m benchmarks.fuzz` is the long one."""

from contextlib import closing

import pytest
from PIL import Image

import passframe
from benchmarks.fuzz.campaign import ACCEPTED, REFUSED, fuzz, outcomes, shares, sound_inputs
from benchmarks.fuzz.targets import TARGETS
from passframe.common.workers.limits import Limits
from passframe.common.workers.worker import Worker
from tests.support import encoded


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


@pytest.mark.parametrize(("stored", "held"), [((2072, 32), (2072, 16)), ((5, 1), (5, 1))])
def test_a_narrow_scan_with_unequal_resolutions_is_inspected(stored, held):
    [image] = passframe.inspect(encoded(Image.new("RGB", stored), dpi=(300, 600))).images

    assert (image.held.width, image.held.height) == held
