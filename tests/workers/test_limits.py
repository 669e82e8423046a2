"""A job past its limits is refused alone; one within them is never refused."""

import os
import signal
from contextlib import closing
from functools import partial

import pytest

from passframe.common.errors import BadInputError, PassframeError, SetupError, UnavailableError
from passframe.common.workers.batch import run_each
from passframe.common.workers.limits import Limits
from passframe.common.workers.worker import Worker
from tests.workers import jobs


@pytest.fixture
def worker():
    with closing(Worker(Limits(decode_seconds=0.2, memory_mb=100))) as worker:
        yield worker


@pytest.mark.parametrize(
    "job",
    [
        partial(jobs.decode_for, 0.1),
        partial(jobs.decode_for, 0.3, file_bytes=10**6),  # a larger file may take longer
        partial(jobs.wait_while_decoding, 0.6),  # as on a busy machine
        partial(jobs.spin, 0.3),  # as when loading a model
    ],
)
def test_a_job_within_its_processor_time_is_done(worker, job):
    assert worker.run(job) == "done"


@pytest.mark.parametrize("job", [partial(jobs.decode_for, 0.3), partial(jobs.decode_for, 0.15, times=2)])
def test_decoding_for_too_long_is_refused_and_the_next_job_is_done(worker, job):
    with pytest.raises(BadInputError, match="processor time") as refused:
        worker.run(job)

    assert refused.value.reason == "IMAGE_TOO_COSTLY"
    assert worker.run(partial(jobs.decode_for, 0.1)) == "done"


def test_memory_is_limited(worker):
    assert worker.run(partial(jobs.fill, 60, 0.2)) == 60
    with pytest.raises(BadInputError, match="100 MB"):
        worker.run(partial(jobs.fill, 110, 60))
    with pytest.raises(BadInputError, match="memory"):
        worker.run(partial(bytearray, 2**60))


def test_what_earlier_jobs_left_behind_counts_against_no_later_one(worker):
    first = worker.run(partial(jobs.leak, 60))

    assert worker.run(partial(jobs.fill, 60, 1)) == 60
    assert worker.run(os.getpid) != first


def test_a_worker_that_died_idle_fails_no_job(worker):
    os.kill(first := worker.run(os.getpid), signal.SIGKILL)

    assert worker.run(os.getpid) != first


def test_a_frozen_worker_is_given_up():
    with (
        closing(Worker(Limits(stuck_seconds=0.3))) as worker,
        pytest.raises(UnavailableError, match="no answer"),
    ):
        worker.run(signal.pause)


@pytest.mark.parametrize("count", [1, 2])
def test_each_item_of_a_batch_gets_its_own_outcome_in_order(count, monkeypatch):
    monkeypatch.setenv("PASSFRAME_DECODE_SECONDS", "0.1")
    items = ["a", "crash", "b", "costly", "bad", "killed", "bug", "c"]

    results = run_each(jobs.by_name, items, count)

    assert [result.reason if isinstance(result, PassframeError) else result for result in results] == [
        "A", "UNREADABLE_IMAGE", "B", "IMAGE_TOO_COSTLY", "BAD", "WORKER_DIED", "INTERNAL", "C",
    ]  # fmt: skip


def test_what_would_fail_every_item_ends_the_batch():
    with pytest.raises(SetupError):
        list(run_each(jobs.by_name, ["a", "setup", "b"], None))


@pytest.mark.parametrize("value", ["0", "-1", "1GB", "nan"])
def test_a_limit_that_is_no_positive_number_is_named(value, monkeypatch):
    monkeypatch.setenv("PASSFRAME_WORKER_MEMORY", value)

    with pytest.raises(SetupError, match="PASSFRAME_WORKER_MEMORY"):
        Limits.from_environment()
