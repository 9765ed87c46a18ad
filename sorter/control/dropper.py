"""The drop station: the last chance to send a cocoon to recheck instead."""

from collections.abc import Callable
from typing import NoReturn

from drivers.faults import Fault
from drivers.steps import AT_ONCE, Steps, within
from models.verdict import RECHECK
from sorter.control.carousel import Carousel, Content, Pocket
from sorter.control.gate import FLAPS, Gate
from sorter.control.machine import Machine
from sorter.control.stopwatch import Stopwatch
from sorter.facts import Desk, Drop, Reason

_JOURNAL_S = 30.0
_FAILURES = 2


class Dropper:
    def __init__(
        self, machine: Machine, carousel: Carousel, gate: Gate, desk: Desk, stopwatch: Stopwatch
    ) -> None:
        self._clock, self._station = machine.clock, machine.settings.layout.drop
        self._carousel, self._gate, self._desk, self._stopwatch = carousel, gate, desk, stopwatch
        self._has_beam = "chute" in machine.pins.inputs
        self._chute_proven = True
        self._missing_in_a_row = 0
        self._may_leave = -1

    @property
    def lets_table_turn(self) -> bool:
        return self._may_leave >= self._carousel.position

    def shut(self) -> Steps[None]:
        """See the flaps set for recheck."""
        return self._gate.aim(RECHECK)

    def purge(self) -> Steps[None]:
        """Turn the table once round, emptying whatever is on it into recheck."""
        for _ in self._carousel.pockets:
            yield from self.shut()
            yield from self._gate.let_fall()
            self._record_strays((yield from self._gate.passed(expected=False)) or 0)
            yield from self._carousel.index()
        # Something may have lodged unseen, for the next cocoon to knock into its own bin.
        self._chute_proven, self._missing_in_a_row = not self._has_beam, 0

    def run(self, classes: tuple[str, ...], may_drop: Callable[[], bool]) -> Steps[NoReturn]:
        """Serve each pocket as it comes to rest. The one there now must be empty."""
        carousel, gate = self._carousel, self._gate
        outlets = dict(zip(classes, FLAPS, strict=False))
        position = carousel.position
        self._may_leave = position - (not gate.has_trapdoor)
        while True:
            position += 1
            pocket = carousel.at(self._station - (position - carousel.position))
            yield from self._await_journal(pocket)
            bin_, reason = self._route(pocket)
            yield from gate.aim(outlets.get(bin_, RECHECK))
            if not gate.has_trapdoor:  # the cocoon falls as it arrives, so only now may it come
                self._may_leave = position - 1
            yield AT_ONCE
            yield from carousel.until(lambda due=position: self._is_due(due, may_drop))  # type: ignore[misc]
            carousel.confirm()
            opened = self._clock.now()
            yield from gate.let_fall()
            if gate.has_trapdoor:
                self._may_leave = position
            yield AT_ONCE
            expected = pocket.content in {Content.DECIDED, Content.STRAY}
            self._account(pocket, bin_, reason, (yield from gate.passed(expected)), expected)
            self._stopwatch.note("drop", bin_ if expected else "", opened, self._clock.now())

    def _is_due(self, position: int, may_drop: Callable[[], bool]) -> bool:
        return self._carousel.position == position and self._carousel.resting and may_drop()

    def _await_journal(self, pocket: Pocket) -> Steps[None]:
        if not (
            yield from within(self._clock, _JOURNAL_S, lambda: self._desk.durable >= pocket.ticket)
        ):
            raise Fault("journal", f"nothing was committed for {_JOURNAL_S:g} s")

    def _route(self, pocket: Pocket) -> tuple[str, Reason]:
        decision = pocket.decision
        if decision is None or pocket.content is not Content.DECIDED:
            return RECHECK, "untracked"
        if decision.bin != RECHECK and (self._desk.objection or not self._chute_proven):
            return RECHECK, "diverted"
        return decision.bin, decision.reason

    def _account(
        self, pocket: Pocket, bin_: str, reason: Reason, seen: int | None, expected: bool
    ) -> None:
        if expected and seen == 0:
            self._went_missing(pocket)
            return
        if expected:
            number = pocket.decision.number if pocket.decision else None
            self._desk.record(Drop(number, bin_, reason, seen=seen is not None))
        if seen:
            self._chute_proven, self._missing_in_a_row = True, 0
            self._record_strays(seen - expected)
        if expected or seen:
            pocket.become(Content.EMPTY)
        elif pocket.content is Content.UNKNOWN:
            self._went_missing(pocket)

    def _went_missing(self, pocket: Pocket) -> None:
        """It is stuck in its pocket or in the chute. The next look at the pocket tells which."""
        self._chute_proven = False
        pocket.content = Content.UNKNOWN
        pocket.failed_drops += 1
        self._missing_in_a_row += 1
        if pocket.failed_drops >= _FAILURES:
            raise Fault("pocket_stuck", f"at the drop station, index {self._carousel.position}")
        if self._missing_in_a_row >= _FAILURES:
            raise Fault("chute_jam", f"{_FAILURES} cocoons in a row did not pass the beam")

    def _record_strays(self, count: int) -> None:
        for _ in range(count):
            self._desk.record(Drop(None, RECHECK, "untracked", seen=True))
