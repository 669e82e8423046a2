"""Who gets the next turn, and who makes way."""

import asyncio
from contextlib import ExitStack

import pytest

from passframe.common.errors import DeadlineError, ExhaustedError
from passframe.common.serving import admission
from passframe.common.serving.admission import MAX_HELD_BYTES, Admission
from passframe.common.serving.fair_queue import FairQueue


async def turns_given(queue, shares):
    """Who is served, in order, when all arrive while `greedy` has the only turn."""
    served = []

    async def call(share):
        turn = await queue.take(share)
        served.append(share)
        queue.give_back(turn)

    running = await queue.take("greedy")
    calls = asyncio.gather(*map(call, shares), return_exceptions=True)
    await asyncio.sleep(0.5)
    queue.give_back(running)
    await calls
    return served


def test_a_caller_who_has_used_little_goes_first_and_takes_a_place_in_a_full_queue():
    served = asyncio.run(turns_given(FairQueue(1, 4), ["greedy"] * 9 + ["modest"]))

    assert served == ["modest", "greedy", "greedy", "greedy"]


def test_a_full_queue_is_split_evenly():
    served = asyncio.run(turns_given(FairQueue(1, 4), ["greedy"] * 9 + ["other"] * 9))

    assert sorted(served) == ["greedy", "greedy", "other", "other"]


async def stall(room, share, held_bytes=0, seconds=60, peer=""):
    with room.admit(share, peer) as ticket:
        ticket.hold(held_bytes)
        async with ticket.waiting_on_caller(seconds):
            await asyncio.Event().wait()


@pytest.mark.parametrize(
    ("stalling", "newcomer", "peer", "stalled_after", "is_admitted"),
    [
        ("one", "other", "", 60, True),
        ("one", "one", "another program", 60, True),
        ("one", "one", "", 60, False),
        ("one", "one", "", 0.1, True),
        ("each its own {}", "other", "", 0.1, True),
    ],
)
def test_a_stalled_call_makes_way_sooner_for_who_has_less(
    stalling, newcomer, peer, stalled_after, is_admitted, monkeypatch
):
    monkeypatch.setattr(admission, "_STALLED_SECONDS", stalled_after)

    async def scenario():
        room = Admission(1)
        calls = [
            asyncio.create_task(stall(room, stalling.format(number))) for number in range(room.max_calls)
        ]
        await asyncio.sleep(0)
        await asyncio.sleep(0.3)
        calls.append(asyncio.create_task(stall(room, newcomer, peer=peer)))
        [shed], _ = await asyncio.wait(calls, return_when=asyncio.FIRST_COMPLETED)
        assert shed.exception().reason == "OVERLOADED"
        return shed is not calls[-1]

    assert asyncio.run(scenario()) == is_admitted


def test_a_call_that_is_being_worked_on_is_never_shed():
    room = Admission(1)
    with ExitStack() as calls:
        for _ in range(room.max_calls):
            calls.enter_context(room.admit("busy", ""))

        with pytest.raises(ExhaustedError):
            calls.enter_context(room.admit("other", ""))


def test_bytes_are_bounded_and_a_stalled_upload_gives_up_its_own():
    async def scenario():
        room = Admission(1)
        stalled = asyncio.create_task(stall(room, "stalling", MAX_HELD_BYTES))
        await asyncio.sleep(0)
        await asyncio.sleep(0.3)
        with room.admit("other", "") as ticket:
            ticket.hold(MAX_HELD_BYTES - 1)
            with pytest.raises(ExhaustedError):
                await stalled
            ticket.hold(1)
            with pytest.raises(ExhaustedError):
                ticket.hold(1)

    asyncio.run(scenario())


def test_a_silent_caller_is_timed_out():
    with pytest.raises(DeadlineError):
        asyncio.run(stall(Admission(1), "silent", seconds=0.01))
