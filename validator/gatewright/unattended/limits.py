"""The time and the money that one `gatewright run` may spend, shared by its tasks."""

import threading
import time

TRIES = 3
"""Fresh conversations for one task."""
REVIEWS = 4
"""For one task, over all of its tries."""
MINUTES_FOR_A_TRY = 60
DEFAULT_MINUTES = 480

_SMALLEST_SHARE = 1 / 1000  # of the limit on cost. Less would buy no useful conversation.
_SECONDS_AFTER_REFUSALS = (5, 30, 120)


class Limits:
    """Every method may be called from any thread."""

    def __init__(self, minutes: float, dollars: float | None, jobs: int) -> None:
        self.spent = 0.0
        self.stop_reason = ""
        """Why no further conversation is started, once that is so."""
        self._minutes = minutes
        self._dollars = dollars
        self._jobs = jobs
        self._began = time.monotonic()
        self._not_before = 0.0
        self._reserved: list[float] = []
        self._changed = threading.Condition()

    @property
    def seconds_used(self) -> float:
        return time.monotonic() - self._began

    @property
    def seconds_left(self) -> float:
        return self._minutes * 60 - self.seconds_used

    def stop(self, reason: str) -> None:
        with self._changed:
            self.stop_reason = self.stop_reason or reason
            self._changed.notify_all()

    def is_reached(self) -> bool:
        if self.seconds_left <= 0:
            self.stop(f"the limit of {self._minutes:g} minutes is reached")
        if self._dollars is not None and self._dollars - self.spent < self._dollars * _SMALLEST_SHARE:
            self.stop(f"the limit of ${self._dollars:g} is reached")
        return bool(self.stop_reason)

    def wait_for_turn(self) -> bool:
        """Whether a conversation may start. It first waits out any refusal that another task has met."""
        with self._changed:
            while not self.is_reached() and time.monotonic() < self._not_before:
                self._changed.wait(min(self._not_before - time.monotonic(), self.seconds_left))
            return not self.is_reached()

    def reserve(self) -> float | None:
        """One conversation's budget, such that all that run at once stay within the limit. None if there is none."""
        if self._dollars is None:
            return None
        with self._changed:
            free = self._dollars - self.spent - sum(self._reserved)
            share = max(free / (self._jobs - len(self._reserved)), self._dollars * _SMALLEST_SHARE)
            self._reserved.append(share)
            return share

    def settle(self, budget: float | None, cost: float | None) -> None:
        """A conversation that was ended before it gave its cost is taken to have spent its whole budget."""
        with self._changed:
            if budget is not None:
                self._reserved.remove(budget)
            if cost is None:
                cost = budget or 0
            self.spent += cost

    def back_off(self, refusals: int, resets_at: float) -> float | None:
        """The service has refused this many times in a row. Returns the seconds that all now wait, or None to stop."""
        seconds = resets_at - time.time()
        if seconds <= 0 and refusals <= len(_SECONDS_AFTER_REFUSALS):
            seconds = _SECONDS_AFTER_REFUSALS[refusals - 1]
        if seconds <= 0 or seconds >= self.seconds_left:
            return None
        with self._changed:
            self._not_before = max(self._not_before, time.monotonic() + seconds)
        return seconds
