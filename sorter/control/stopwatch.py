"""Where the time goes."""

from collections import deque
from typing import Literal, NamedTuple

Lane = Literal["arm", "table", "scans", "drop"]
Limit = Literal["arm", "table and scans", "drop"]
_NOTICEABLE = 0.05


class Span(NamedTuple):
    lane: Lane
    what: str
    start: float
    end: float


class Stopwatch:
    def __init__(self) -> None:
        self.spans: deque[Span] = deque(maxlen=400)
        self._waited: dict[Limit, float] = {"arm": 0.0, "drop": 0.0}
        self._cycled = 0.0

    def note(self, lane: Lane, what: str, start: float, end: float) -> None:
        self.spans.append(Span(lane, what, start, end))

    def cycle(self, seconds: float, *, for_drop: float, for_arm: float) -> None:
        """One index to the next, and how much of it the table stood with its scans done."""
        self._cycled += seconds
        self._waited["drop"] += for_drop
        self._waited["arm"] += for_arm

    def limit(self) -> tuple[Limit, float]:
        """The limiting stage, and the share of its time that the table stood waiting."""
        shares = {stage: seconds / (self._cycled or 1) for stage, seconds in self._waited.items()}
        stage = max(shares, key=shares.__getitem__)
        return (stage if shares[stage] > _NOTICEABLE else "table and scans"), sum(shares.values())
