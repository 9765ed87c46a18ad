"""How long after a disturbance can a scan, timed by the driver's own bound, still show it?"""

import math
from collections.abc import Callable

from drivers.frames import Scan
from drivers.steps import Steps, sleep_until
from sorter.control.machine import Machine

_HALVINGS = 9
_SCANS_AFTER = 2

Trial = Callable[[float], Steps[list[tuple[float, bool]]]]
"""Ends a disturbance about so many seconds before a scan begins. Returns, for each scan that
followed, how long after the disturbance it was said to begin, and whether it showed it."""


def longest_lag(trial: Trial, at_most_s: float) -> Steps[float]:
    """Halves its way to the latest scan that still shows the disturbance; 0 if none does."""
    shown, clean, longest = 0.0, at_most_s, 0.0
    for _ in range(_HALVINGS):
        lead = (shown + clean) / 2
        lags = [lag for lag, shows in (yield from trial(lead)) if shows]
        longest = max([longest, *lags])
        if any(lag > lead - 0.01 for lag in lags):
            shown = lead
        else:
            clean = lead
    return longest


def await_lead(machine: Machine, lead_s: float) -> Steps[None]:
    """Wait until `lead_s` before some scan begins."""
    clock, period = machine.clock, machine.spectrometer.period_s
    first = yield from machine.spectrometer.fresh(clock.now())
    second = yield from machine.spectrometer.fresh(first.began + period / 2)
    # A detector that scans on request has a rhythm a little longer than its period.
    rhythm = min(second.began - first.began, period + 0.01)
    ahead = math.ceil((clock.now() + lead_s - second.began) / rhythm)
    yield from sleep_until(clock, second.began + ahead * rhythm - lead_s)


def scans_from(machine: Machine, since: float, until: float) -> Steps[list[Scan]]:
    """Every scan said to begin in that span, and a few more."""
    scans: list[Scan] = []
    while sum(scan.began > until for scan in scans) < _SCANS_AFTER:
        scans.append((yield from machine.spectrometer.fresh(since)))
    return scans
