"""Bounds a service's calls and the bytes that they hold. Those that wait on their caller make way first."""

import asyncio
import time
from collections import Counter
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager

from passframe.common.errors import DeadlineError
from passframe.common.photo import MAX_BYTES
from passframe.common.serving.fair_queue import overloaded

SILENT_SECONDS = 120  # for a request to arrive or an answer to be taken: 50 MB at 4 Mbit/s
MAX_HELD_BYTES = 5 * MAX_BYTES  # some eighty phone photos
# The workers shed by their own queue. This wider bound also counts calls that are still uploading.
_CALLS_PER_QUEUE_PLACE, _MIN_CALLS = 4, 128
# How long a call must have waited on its caller before it makes way: for a caller who has less under way,
# and for another call of its own caller's.
_LINGERING_SECONDS, _STALLED_SECONDS = 0.2, 5


class Ticket:
    """One admitted call."""

    def __init__(self, share: str, admission: "Admission") -> None:
        self.share, self._admission = share, admission
        self.held_bytes = 0
        self._is_shed = False
        self._waits: dict[asyncio.Timeout, float] = {}  # each with the time that it began

    @property
    def seconds_waiting(self) -> float:
        """For how long it has been waiting on its caller; 0 if it is not."""
        return time.monotonic() - min(self._waits.values()) if self._waits else 0.0

    @asynccontextmanager
    async def waiting_on_caller(self, seconds: float | None = SILENT_SECONDS) -> AsyncIterator[None]:
        """Only inside this block can the call be shed, so work that has begun is never lost."""
        try:
            async with asyncio.timeout(seconds) as wait:
                self._waits[wait] = time.monotonic()
                try:
                    yield
                finally:
                    self._waits.pop(wait, None)
        except TimeoutError:
            if self._is_shed:
                raise overloaded() from None
            cause = f"The caller took over {seconds} seconds to send a request or to take an answer."
            raise DeadlineError("UPLOAD_TOO_SLOW", cause, "Send a smaller photo.") from None

    def hold(self, byte_count: int) -> None:
        """Count bytes that the call has received. Raises OVERLOADED if they cannot be kept."""
        self.held_bytes += byte_count
        self._admission.make_room(self, lambda each: each.held_bytes, MAX_HELD_BYTES)

    def shed(self) -> None:
        self._is_shed = True
        for wait in self._waits:
            if not wait.expired():
                wait.reschedule(0)
        self._waits.clear()


class Admission:
    def __init__(self, capacity: int) -> None:
        """`capacity` is how many calls the workers run or queue."""
        self.max_calls = max(_CALLS_PER_QUEUE_PLACE * capacity, _MIN_CALLS)
        self._tickets: set[Ticket] = set()

    @contextmanager
    def admit(self, share: str) -> Iterator[Ticket]:
        """Raises OVERLOADED if there is no room, and none can fairly be made."""
        ticket = Ticket(share, self)
        self._tickets.add(ticket)
        try:
            self.make_room(ticket, lambda each: 1, self.max_calls)
            yield ticket
        finally:
            self._tickets.discard(ticket)

    def held_bytes(self) -> Counter[str]:
        """By share."""
        return self._by_share(lambda each: each.held_bytes)

    def make_room(self, ticket: Ticket, amount: Callable[[Ticket], int], limit: int) -> None:
        """Shed other calls until all calls' `amount` is within the limit, or else refuse this one."""
        while (held := self._by_share(amount)).total() > limit:
            yielding = [
                other
                for other in self._tickets
                if other is not ticket and amount(other) and _makes_way(other, ticket, held)
            ]
            if not yielding:
                raise overloaded()
            shed = max(yielding, key=lambda other: (held[other.share], other.seconds_waiting))
            shed.shed()
            self._tickets.remove(shed)

    def _by_share(self, amount: Callable[[Ticket], int]) -> Counter[str]:
        totals = Counter[str]()
        for ticket in self._tickets:
            totals[ticket.share] += amount(ticket)
        return totals


def _makes_way(other: Ticket, newcomer: Ticket, held: Counter[str]) -> bool:
    if other.share == newcomer.share:
        return other.seconds_waiting > _STALLED_SECONDS
    return other.seconds_waiting > _LINGERING_SECONDS and held[other.share] > held[newcomer.share]
