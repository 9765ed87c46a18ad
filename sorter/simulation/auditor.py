"""The simulated operator's way out of a drift alarm that an injected fault has caused."""

from collections import defaultdict, deque

from sim.truth import Piece
from sorter.facts import Decision
from sorter.station import Station

_NAME = "simulator"


class Auditor:
    def __init__(self, station: Station) -> None:
        self._station = station
        self._wrong: dict[str, deque[bool]] = defaultdict(lambda: deque(maxlen=1000))

    def landed(self, _decision: Decision | None, piece: Piece, bin_: str) -> None:
        self._wrong[bin_].append(piece.cocoon.label != bin_)

    def answer(self) -> bool:
        """New references if they may still be tried, else an audit. False if sorting must end."""
        station = self._station
        if station.drifts.next_step() == "audit":
            for plan in station.audits.plan():
                cut = list(self._wrong[plan.bin])[-plan.cut :]
                station.audits.record(plan.bin, len(cut), sum(cut), operator=_NAME)
        match station.drifts.next_step():
            case "references":
                station.drifts.retry(_NAME)
            case "accept":
                station.drifts.accept(_NAME, "the injected fault has been mended")
        return station.obstacle() is None
