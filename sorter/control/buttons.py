"""Start, Stop and the emergency stop. Stopping is made easy, and starting deliberate."""

import math

from drivers.steps import Steps
from sorter.control.machine import Machine

_HELD_S = 0.03


class Buttons:
    def __init__(self, machine: Machine) -> None:
        self._clock = machine.clock
        inputs = machine.pins.inputs
        self._start, self._stop, self._power = (
            inputs["start"],
            inputs["stop"],
            inputs.get("power_on"),
        )
        self._stops_seen = self._stop.changes

    def await_start(self) -> Steps[None]:
        """Wait for a new press: one that is stuck, or is a mere spike, does not count."""
        start = self._start
        while True:
            while start.active or self._clock.now() < start.changed_at + _HELD_S:
                yield math.inf if start.active else start.changed_at + _HELD_S
            while not start.active:
                yield math.inf
            pressed_at = self._clock.now()
            while self._clock.now() < (held_at := max(pressed_at, start.changed_at) + _HELD_S):
                yield held_at
            if start.active and not self._stop.active:
                self._stops_seen = self._stop.changes
                return

    @property
    def stop_pressed(self) -> bool:
        """Any edge since Start counts, and so does the level, in case an edge was lost."""
        return self._stop.changes != self._stops_seen or self._stop.active

    @property
    def power_is_cut(self) -> bool:
        return self._power is not None and not self._power.active

    @property
    def power_changes(self) -> int:
        return self._power.changes if self._power else 0
