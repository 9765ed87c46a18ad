"""The `?` report, and the overrides that it shows."""

from functools import lru_cache

from sim.grbl.numbers import ORIGIN, Point, decimal, f32, to_units
from sim.motion import Steps

_FEED, _RAPID, _SPINDLE = range(3)
_SET = {0x90: (_FEED, 100), 0x95: (_RAPID, 100), 0x96: (_RAPID, 50), 0x97: (_RAPID, 25)}
_SET[0x99] = (_SPINDLE, 100)
_NUDGE = {
    first + n: (which, change)
    for first, which in ((0x91, _FEED), (0x9A, _SPINDLE))
    for n, change in enumerate((10, -10, 1, -1))
}


def coordinates(point: Point) -> str:
    return ",".join(map(decimal, point))


@lru_cache(maxsize=1024)
def _coordinate(steps: int, steps_per_unit: float, offset: float) -> str:
    return decimal(f32(to_units(steps, steps_per_unit) - offset))


def position_field(steps: Steps, steps_per_unit: Point, offset: Point | None) -> str:
    """The work position if an offset is given, else the machine position."""
    figures = ",".join(map(_coordinate, steps, steps_per_unit, offset or ORIGIN))
    return f"{'WPos' if offset else 'MPos'}:{figures}"


class Extras:
    """The fields that come only after a change and every so many reports."""

    def __init__(self) -> None:
        self.percents = [100, 100, 100]  # feed, rapid, spindle
        self.offset_due = 0
        self.overrides_due = 0

    def override(self, byte: int) -> None:
        if byte in _SET:
            which, percent = _SET[byte]
        elif byte in _NUDGE:
            which, change = _NUDGE[byte]
            percent = min(max(self.percents[which] + change, 10), 200)
        else:
            return
        if percent != self.percents[which]:
            self.percents[which] = percent
            self.overrides_due = 0

    def fields(self, busy: bool, offset: Point, accessories: str) -> str:
        self.offset_due -= 1
        self.overrides_due -= 1
        if self.offset_due < 0:
            self.offset_due = 29 if busy else 9
            self.overrides_due = max(self.overrides_due, 0)
            return f"|WCO:{coordinates(offset)}"
        if self.overrides_due < 0:
            self.overrides_due = 19 if busy else 9
            return "|Ov:{},{},{}".format(*self.percents) + (accessories and f"|A:{accessories}")
        return ""
