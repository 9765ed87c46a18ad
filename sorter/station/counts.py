"""Adds a lot's trays up so that no cocoon counts twice."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Protocol

from models.verdict import RECHECK


class Filled(Protocol):
    @property
    def sorting_pass(self) -> int | None: ...
    @property
    def bin(self) -> str: ...
    @property
    def count(self) -> int: ...
    @property
    def status(self) -> str: ...
    @property
    def reasons(self) -> Mapping[str, int]: ...


@dataclass
class Pass:
    fed: int = 0
    recheck: Counter[str] = field(default_factory=Counter)
    """By reason. Trays that were tipped back count as `resorted`."""


@dataclass
class Counts:
    bins: Counter[str] = field(default_factory=Counter)
    """Where the cocoons are now; `recheck` is what remains of the pile."""
    held: Counter[str] = field(default_factory=Counter)
    """The part of each class bin that may not be used yet."""
    passes: dict[int, Pass] = field(default_factory=dict)
    waiting: int = 0
    """What the newest pass has still to take from the pile, if it is not the first."""

    @property
    def total(self) -> int:
        return self.bins.total()


def add_up(trays: Iterable[Filled]) -> Counts:
    counts = Counts()
    for tray in sorted(trays, key=lambda tray: tray.sorting_pass or 1):
        this = counts.passes.setdefault(tray.sorting_pass or 1, Pass())
        this.fed += tray.count
        if tray.bin == RECHECK:
            this.recheck.update(tray.reasons)
        elif tray.status == "resorted":
            this.recheck["resorted"] += tray.count
        else:
            counts.bins[tray.bin] += tray.count
            if tray.status == "held":
                counts.held[tray.bin] += tray.count
    pile = 0
    for this in counts.passes.values():
        # A pass takes from the pile; only what it feeds beyond that is new to the lot.
        counts.waiting = max(0, pile - this.fed)
        pile = counts.waiting + this.recheck.total()
    counts.bins[RECHECK] = pile
    return counts


def together(lots: Iterable[Counts]) -> Counts:
    total = Counts()
    for counts in lots:
        total.bins.update(counts.bins)
        total.held.update(counts.held)
        for number, each in counts.passes.items():
            summed = total.passes.setdefault(number, Pass())
            summed.fed += each.fed
            summed.recheck.update(each.recheck)
    return total
