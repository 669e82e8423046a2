"""Bounds a service's calls and the bytes that they hold. Those that wait on their caller make way first."""

import asyncio
import time
from collections import Counter
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager
from operator import attrgetter

from passframe.common.errors import DeadlineError
from passframe.common.photo import MAX_BYTES
from passframe.common.serving.fair_queue import overloaded

SILENT_SECONDS = 120  # for a request to arrive or an answer to be taken: 50 MB at 4 Mbit/s
MAX_HELD_BYTES = 5 * MAX_BYTES  # some eighty phone photos
# The workers shed by their own queue. This wider bound also counts calls that are still uploading.
_CALLS_PER_QUEUE_PLACE, _MIN_CALLS = 4, 128
# How long a call must have waited on its caller before it makes way: for a caller who has less under way,
# and for one who has as much.
_LINGERING_SECONDS, _STALLED_SECONDS = 0.2, 5
_SHARE, _PEER = attrgetter("share"), attrgetter("peer")


class Ticket:
    """One admitted call."""

    def __init__(self, share: str, peer: str, admission: "Admission") -> None:
        self.share, self._admission = share, admission
        self.peer = peer  # its connection, which tells apart programs that use one token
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
    def admit(self, share: str, peer: str) -> Iterator[Ticket]:
        """Raises OVERLOADED if there is no room, and none can fairly be made."""
        ticket = Ticket(share, peer, self)
        self._tickets.add(ticket)
        try:
            self.make_room(ticket, lambda each: 1, self.max_calls)
            yield ticket
        finally:
            self._tickets.discard(ticket)

    def held_bytes(self) -> Counter[str]:
        """By share."""
        return self._totals(lambda each: each.held_bytes, _SHARE)

    def make_room(self, ticket: Ticket, amount: Callable[[Ticket], int], limit: int) -> None:
        """Shed other calls until all calls' `amount` is within the limit, or else refuse this one."""
        while (by_share := self._totals(amount, _SHARE)).total() > limit:
            by_peer = self._totals(amount, _PEER)
            holders = (other for other in self._tickets if other is not ticket and amount(other))
            yielding = [
                other for other in holders if _makes_way(other, ticket, amount(ticket), by_share, by_peer)
            ]
            if not yielding:
                raise overloaded()
            shed = max(yielding, key=lambda other: (by_share[other.share], other.seconds_waiting))
            shed.shed()
            self._tickets.remove(shed)

    def _totals(self, amount: Callable[[Ticket], int], key: Callable[[Ticket], str]) -> Counter[str]:
        totals = Counter[str]()
        for ticket in self._tickets:
            totals[key(ticket)] += amount(ticket)
        return totals


def _makes_way(
    other: Ticket, newcomer: Ticket, asked: int, by_share: Counter[str], by_peer: Counter[str]
) -> bool:
    if other.seconds_waiting > _STALLED_SECONDS:
        return by_share[other.share] >= by_share[newcomer.share] - asked
    has_more = (by_share[other.share], by_peer[other.peer]) > (
        by_share[newcomer.share],
        by_peer[newcomer.peer],
    )
    return has_more and other.seconds_waiting > _LINGERING_SECONDS
