"""Start, Stop and the emergency stop. Stopping is made easy, and starting deliberate."""

import math

from drivers.steps import Steps
from sorter.control.machine import Machine

_PRESS_S = (0.03, 4.0)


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
        """Wait for a press and its release. A spike is too short for one, and a short too long."""
        start = self._start
        while start.active:
            yield math.inf
        while True:
            while not start.active:
                yield math.inf
            pressed_at = self._clock.now()
            while start.active:
                pressed_at = min(pressed_at, start.changed_at)
                yield math.inf
            if (
                _PRESS_S[0] <= start.changed_at - pressed_at <= _PRESS_S[1]
                and not self._stop.active
            ):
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
