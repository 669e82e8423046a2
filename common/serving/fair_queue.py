"""Turns at something scarce, shared out between callers so that none can crowd out the others."""

import asyncio
import time
from collections import Counter
from dataclasses import dataclass

from passframe.common.errors import ExhaustedError

_HALF_LIFE_SECONDS = 30  # of a caller's past use: several of the longest jobs
_FORGOTTEN_SECONDS = 0.001


def overloaded() -> ExhaustedError:
    return ExhaustedError("OVERLOADED", "The service has too many calls waiting.", "Try again shortly.")


@dataclass(eq=False)
class Turn:
    share: str
    is_granted: "asyncio.Future[bool]"
    since: float = 0.0


class FairQueue:
    """The next turn goes to the caller who has lately used least. A full queue sheds from who has most in it.

    A caller who is alone gets every turn and every place.
    """

    def __init__(self, turns: int, places: int) -> None:
        self._turns, self._places = turns, places
        self._running: set[Turn] = set()
        self._waiting: list[Turn] = []
        self._used_seconds: dict[str, float] = {}
        self._last_halved = time.monotonic()

    async def take(self, share: str) -> Turn:
        """Wait for a turn, which must be given back. A cancelled call leaves the queue."""
        turn = Turn(share, asyncio.get_running_loop().create_future())
        self._waiting.append(turn)
        self._grant()
        if len(self._waiting) > self._places:
            self._shed()
        try:
            is_granted = await asyncio.shield(turn.is_granted)
        except asyncio.CancelledError:
            self.give_back(turn)
            raise
        if not is_granted:
            raise overloaded()
        return turn

    def give_back(self, turn: Turn) -> None:
        if turn in self._running:
            self._running.remove(turn)
            self._charge(turn.share, time.monotonic() - turn.since)
            self._grant()
        elif turn in self._waiting:
            self._waiting.remove(turn)

    def _grant(self) -> None:
        while self._waiting and len(self._running) < self._turns:
            now = time.monotonic()
            used = {turn.share: self._used_seconds.get(turn.share, 0.0) for turn in self._waiting}
            for running in self._running:
                if running.share in used:
                    used[running.share] += now - running.since
            turn = min(self._waiting, key=lambda waiting: used[waiting.share])
            self._waiting.remove(turn)
            self._running.add(turn)
            turn.since = now
            turn.is_granted.set_result(True)

    def _shed(self) -> None:
        places = Counter(turn.share for turn in self._waiting)
        turn = max(reversed(self._waiting), key=lambda waiting: places[waiting.share])
        self._waiting.remove(turn)
        turn.is_granted.set_result(False)

    def _charge(self, share: str, seconds: float) -> None:
        if halvings := (time.monotonic() - self._last_halved) // _HALF_LIFE_SECONDS:
            self._last_halved = time.monotonic()
            faded = ((name, used * 0.5**halvings) for name, used in self._used_seconds.items())
            self._used_seconds = {name: used for name, used in faded if used > _FORGOTTEN_SECONDS}
        self._used_seconds[share] = self._used_seconds.get(share, 0.0) + seconds
