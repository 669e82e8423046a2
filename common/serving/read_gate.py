"""Decides when a gRPC call may read its next message. Until then, flow control leaves it with the caller.

gRPC tells a message's size only once all of it is in memory. So reads start a few at a time. If the
process is seen to grow, they start one at a time, and most of those that linger are shed.
"""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import psutil

from passframe.common.processes import own_memory
from passframe.common.serving.admission import MAX_HELD_BYTES, Admission, Ticket

_READS_AT_ONCE = 4  # that are new; as many more may linger however tight memory is
_CHECK_SECONDS = 0.05
# Age is counted in checks and not by the clock, so that a starved process takes on reads more slowly.
_NEW_CHECKS = 4  # a 20 MB photo crosses a cluster's network in that time
# Reads pause well below the limit at which calls are shed. One caller may fill half of this.
_PAUSE_BYTES = MAX_HELD_BYTES // 2


class ReadGate:
    def __init__(self, admission: Admission) -> None:
        self._admission = admission
        self._waiting: dict[Ticket, asyncio.Event] = {}
        self._reading: dict[Ticket, int] = {}  # each with the check after which it began
        self._checks = 0
        self._process = psutil.Process()
        self._resting_bytes = 0
        self._is_tight = False
        self._next_check: asyncio.TimerHandle | None = None

    def note_resting_memory(self) -> None:
        """Call it once everything is loaded."""
        self._resting_bytes = own_memory(self._process)

    @asynccontextmanager
    async def reading(self, ticket: Ticket) -> AsyncIterator[None]:
        is_open = self._waiting[ticket] = asyncio.Event()
        try:
            self.open_if_possible()
            async with ticket.waiting_on_caller(seconds=None):  # the delay is not yet the caller's fault
                await is_open.wait()
            async with ticket.waiting_on_caller():
                yield
        finally:
            self._waiting.pop(ticket, None)
            self._reading.pop(ticket, None)
            self.open_if_possible()

    def open_if_possible(self) -> None:
        """Start the reads that there is room for, first for the callers who have least under way."""
        at_once = 1 if self._is_tight else _READS_AT_ONCE
        while self._waiting and len(self._reading) - len(self._lingering()) < at_once:
            held = self._admission.held_bytes()
            reads = Counter(ticket.share for ticket in self._reading)
            peers = Counter(ticket.peer for ticket in self._reading)
            allowed = [ticket for ticket in self._waiting if _has_room(held, ticket.share)]
            if not allowed:
                break
            ticket = min(allowed, key=lambda each: (reads[each.share], peers[each.peer], held[each.share]))
            self._reading[ticket] = self._checks
            self._waiting.pop(ticket).set()
        if (self._waiting or self._reading) and not self._next_check:
            self._next_check = asyncio.get_running_loop().call_later(_CHECK_SECONDS, self._check)

    def _check(self) -> None:
        self._next_check = None
        self._checks += 1
        lingering = self._lingering()
        self._is_tight = own_memory(self._process) - self._resting_bytes > MAX_HELD_BYTES
        if self._is_tight:
            reads = Counter(ticket.share for ticket in lingering)
            lingering.sort(key=lambda ticket: (reads[ticket.share], ticket.seconds_waiting))
            for ticket in lingering[_READS_AT_ONCE:]:
                ticket.shed()
        self.open_if_possible()

    def _lingering(self) -> list[Ticket]:
        return [ticket for ticket, began in self._reading.items() if self._checks - began > _NEW_CHECKS]


def _has_room(held: Counter[str], share: str) -> bool:
    """A caller who holds nothing never waits for others' bytes: `Admission` settles that once it has read."""
    return not held[share] or (held[share] < _PAUSE_BYTES / 2 and held.total() < _PAUSE_BYTES)
