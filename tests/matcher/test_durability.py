"""A folder gallery loses nothing that it acknowledged, and keeps nothing that it deleted.

Set TEST_KILLS for a longer campaign.
"""

import multiprocessing
import os
import random
import resource
import shutil
import signal
import time
from collections import Counter
from contextlib import contextmanager, suppress

import pytest

from passframe.common.errors import ExhaustedError, SetupError
from passframe.services.matcher.stores import copy_store, open_store
from passframe.services.matcher.stores.checking import check_gallery
from tests.matcher import writer
from tests.matcher.records import (
    ENCODER,
    FORMAT_1_RECORDS,
    OTHER_ENCODER,
    add,
    case,
    commit,
    comparable,
    everything,
    files_holding,
    other_templates,
    record,
    remove,
    unpack,
)
from tests.matcher.writer import STEPS, Model

KILLS = int(os.environ.get("TEST_KILLS", 45))


def killed_writer(folder, step, seed):
    """The changes that it acknowledged, and the one under way. Every fourth dies at a moment of the clock."""
    context, chance = multiprocessing.get_context("forkserver"), random.Random(seed)
    context.set_forkserver_preload([writer.__name__])
    receiving, sending = context.Pipe(duplex=False)
    by_the_clock = seed % 4 == 0
    last_call = 0 if by_the_clock else chance.randint(1, writer.CALLS_TO_A_STEP[step])
    process = context.Process(target=writer.main, args=(folder, step, seed, last_call, sending))
    process.start()
    sending.close()
    messages = []
    if by_the_clock:
        messages.append(receiving.recv())
        time.sleep(chance.uniform(0, 0.01))
        process.kill()
    with suppress(EOFError, OSError):
        while True:
            messages.append(receiving.recv())
    process.join()
    assert process.exitcode == -signal.SIGKILL
    return messages[0 : len(messages) // 2 * 2 : 2], messages[-1] if len(messages) % 2 else None


def test_kills_lose_nothing_acknowledged_leave_nothing_deleted_and_keep_the_journal_in_step(tmp_path):
    folder, copy, interrupted = tmp_path / "now", tmp_path / "copy", Counter()
    for seed in range(KILLS):
        step = STEPS[seed % len(STEPS)]
        if step == "migrate":
            shutil.rmtree(folder, ignore_errors=True)
            unpack("gallery-format-1-records", tmp_path)
            model = Model().after(writer.Change(add=FORMAT_1_RECORDS))
        bystander = open_store(folder) if step != "migrate" and seed % 5 else None
        shutil.rmtree(copy, ignore_errors=True)

        acknowledged, pending = killed_writer(folder, step, seed)

        for change in acknowledged:
            model = model.after(change)
        if bystander:
            add(bystander)  # a commit that was cut off may show only once someone takes the lock
        found = Model.of(store := bystander or open_store(folder))
        assert found in (model, model.after(pending) if pending else model)  # all of a change, or none
        gone = model.ids() | (model.after(pending).ids() if pending else set()) | model.gone
        model = found._replace(gone=gone - found.ids())
        open_store(folder)
        assert not files_holding(folder, *(person.encode() for person in model.gone))
        assert check_gallery(folder).damage == ()
        if step == "copy":
            whole = None
            with suppress(SetupError):  # an unfinished copy is refused, and does not block the next
                whole = open_store(copy)
            if whole is None:
                list(copy_store(store, copy))
            assert everything(open_store(copy)) == everything(store)
        interrupted[step] += pending is not None

    print(dict(interrupted))
    assert all(interrupted[step] for step in STEPS)


@contextmanager
def no_file_beyond(size):
    """Writes then fail partway, as on a full disk."""
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def test_a_full_disk_is_a_clear_error_after_which_all_is_there_and_writing_resumes(tmp_path):
    store, acknowledged = open_store(tmp_path, ENCODER), []

    def fill():
        for number in range(0, 1000, 10):
            batch = [record(f"<p{number + n}>") for n in range(10)]
            add(store, *batch)
            acknowledged.extend(batch)

    with no_file_beyond(200_000), pytest.raises(ExhaustedError, match="disk is full"):
        fill()
    add(store, record("later"))

    everyone = store.page("", 1000)[0]
    assert len(acknowledged) > 100
    assert comparable(store.records(everyone, True)) == comparable([*acknowledged, record("later")])
    assert not files_holding(tmp_path, f"<p{len(acknowledged)}>".encode())  # the half-written one


@pytest.mark.parametrize("during_reencoding", [False, True])
def test_after_a_delete_no_file_holds_the_id_the_template_or_the_face(tmp_path, during_reencoding):
    store, photos = open_store(tmp_path, ENCODER), [record("Zoë Doomed", number) for number in range(2)]
    add(store, photos[0], *(record(f"p{number}") for number in range(300)), photos[1])
    commit(store, cases=[case(store, "p1", "Zoë Doomed", content=b"a note on Zoe", portrait=b"her new face")])
    traces = ["Zoë Doomed".encode(), b"a note on Zoe", b"her new face"]
    traces += [
        part for each in photos for part in (each.template.tobytes()[:16], each.portrait[-16:], each.digest)
    ]
    if during_reencoding:
        next(store.reencode(OTHER_ENCODER, other_templates))
        traces.append(other_templates([photos[0].portrait]).tobytes())
    assert all(files_holding(tmp_path, trace) for trace in traces)

    remove(store, "Zoë Doomed")

    assert not files_holding(tmp_path, *traces)
    assert len(store.records(store.page("", 1000)[0], True)) == 300
