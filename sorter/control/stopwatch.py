"""Where the time goes."""

from collections import Counter, deque
from typing import Literal, NamedTuple

Lane = Literal["arm", "table", "scans", "drop"]
Limit = Literal["arm", "table and scans", "drop"]


class Span(NamedTuple):
    lane: Lane
    what: str
    start: float
    end: float


class Stopwatch:
    def __init__(self) -> None:
        self.spans: deque[Span] = deque(maxlen=400)
        self._waited = Counter[Limit]()
        self._cycled = 0.0

    def note(self, lane: Lane, what: str, start: float, end: float) -> None:
        self.spans.append(Span(lane, what, start, end))

    def cycle(self, seconds: float, *, for_drop: float, for_arm: float) -> None:
        """One index to the next, and how much of it the table stood with its scans done."""
        self._cycled += seconds
        self._waited["drop"] += round(for_drop * 1e6)
        self._waited["arm"] += round(for_arm * 1e6)

    def limit(self) -> tuple[Limit, float]:
        """The limiting stage, and the share of its time that the table stood waiting."""
        if not self._cycled:
            return "table and scans", 0.0
        stage, microseconds = self._waited.most_common(1)[0]
        idle = self._waited.total() / 1e6 / self._cycled
        return (stage if microseconds / 1e6 > 0.05 * self._cycled else "table and scans"), idle
