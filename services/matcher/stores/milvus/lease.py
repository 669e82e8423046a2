"""Lets one matcher at a time change a gallery, though Milvus has neither locks nor transactions.

A matcher writes a claim and then looks. Reads are strongly consistent, so of two that meet at least one sees
the other, and withdraws. A claim that stays too long is a dead matcher's. Only durations are compared, each
on one machine, so clocks need not agree.
"""

import random
import secrets
import time

from passframe.common.errors import UnavailableError
from passframe.services.matcher.stores.milvus.connection import WRITE_SECONDS
from passframe.services.matcher.stores.milvus.texts import Texts

# A holder starts a write only while its claim is fresh, so the write ends or times out within the lease.
_FRESH_SECONDS = 5.0
LEASE_SECONDS = WRITE_SECONDS + 2 * _FRESH_SECONDS
_PATIENCE_SECONDS = 2 * LEASE_SECONDS
_LONGEST_PAUSE_SECONDS = 0.25
_CLAIMS = "claim"


class Lease:
    """For one thread at a time."""

    def __init__(self, ledger: Texts) -> None:
        self._ledger = ledger
        self._claim, self._claimed_at = "", 0.0
        self._first_seen: dict[str, float] = {}

    def take(self) -> None:
        started = time.monotonic()
        while rivals := self._claim_and_look() - {self._claim}:
            self.release()
            while rivals:
                if (waited := time.monotonic() - started) > _PATIENCE_SECONDS:
                    raise UnavailableError(
                        "STORE_BUSY", "Other matchers keep the gallery busy.", "Try again."
                    )
                self._remove_dead(rivals)
                time.sleep(random.uniform(0, min(0.01 + waited, _LONGEST_PAUSE_SECONDS)))
                rivals = set(self._ledger.under(_CLAIMS))

    def confirm(self) -> None:
        """Call this before each write. It raises if the holder was so slow that it was taken for dead."""
        if time.monotonic() - self._claimed_at > _FRESH_SECONDS:
            earlier = self._claim
            if earlier not in self._claim_and_look():
                self.release()
                cause = "The change took so long that another matcher took over."
                raise UnavailableError("STORE_BUSY", cause, "Try again.")
            self._ledger.delete([earlier])

    def release(self) -> None:
        self._ledger.delete([self._claim])

    def _claim_and_look(self) -> set[str]:
        self._claim, self._claimed_at = f"{_CLAIMS}-{secrets.token_hex(8)}", time.monotonic()
        self._ledger.put({self._claim: ""})
        return set(self._ledger.under(_CLAIMS))

    def _remove_dead(self, claims: set[str]) -> None:
        now = time.monotonic()
        self._first_seen = {claim: self._first_seen.get(claim, now) for claim in claims}
        self._ledger.delete(claim for claim, seen in self._first_seen.items() if now - seen > LEASE_SECONDS)
