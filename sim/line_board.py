"""A self-built board that speaks the line protocol given in the settings."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

from sim.motion import Mechanism, Steps
from sim.plan import Plan
from sim.timeline import Timeline, Timer

Script = Iterator[float]
"""Acts, and yields how long to wait before it acts again."""
_BYTE_S = 10 / 115_200


@dataclass(frozen=True)
class _Glide:
    steps: Steps
    start: float
    end: float

    def share_at(self, time: float) -> float:
        return min(max((time - self.start) / (self.end - self.start), 0.0), 1.0)


class LineMotors:
    """The moves behind each command. Like any stepper board, it counts steps and trusts them."""

    def __init__(
        self,
        plan: Plan,
        timeline: Timeline,
        table: Mechanism,
        arm: Mechanism,
        times: tuple[float, float, float],
    ) -> None:
        self._plan, self._timeline, self._table, self._arm = plan, timeline, table, arm
        round_trip_s, self._dip_s, self._index_s = times
        self._across_s = 0.35 * (round_trip_s - self._dip_s)
        self._down_s = 0.15 * (round_trip_s - self._dip_s)
        self._at = (0.0, 0.0, 0.0)

    def stop(self, part: str, *, rebooted: bool) -> None:
        (self._arm if part == "arm" else self._table).follow(None)
        if rebooted and part == "arm":
            self._arm.suction(False)

    def script(self, part: str, name: str, carries_itself: bool) -> Script:
        plan, arm = self._plan, self._arm
        match part, name:
            case "table", "home":
                ahead = (
                    self._table.steps_to_switch(2) or 0
                ) + plan.home_offset * plan.steps_per_pocket
                yield self._glide(self._table, (0, 0, round(ahead)), 2.0)
            case "table", "index":
                yield self._glide(self._table, (0, 0, plan.steps_per_pocket), self._index_s)
            case "arm", "home":
                yield self._glide(arm, (0, 0, arm.steps_to_switch(2) or 0), 0.5)
                yield self._glide(
                    arm, (arm.steps_to_switch(0) or 0, arm.steps_to_switch(1) or 0, 0), 1.0
                )
                self._at = (0.0, 0.0, 0.0)
                yield from self.script(part, "put_back", carries_itself)
            case "arm", "retract":
                yield from self._go((*plan.pick[:2], plan.travel_z), self._across_s)
            case "arm", "put_back":
                yield from self.script(part, "retract", carries_itself)
                arm.suction(False)
            case "arm", "pick":
                yield from self.script(part, "retract", carries_itself)
                yield from self._dip(plan.pick, self._down_s, suction=True)
                if carries_itself:
                    yield from self.script(part, "carry", carries_itself)
            case "arm", "carry":
                yield from self._go((*plan.place[:2], plan.travel_z), self._across_s)
            case "arm", "release":
                yield from self._dip(plan.place, self._dip_s / 2, suction=False)

    def _dip(self, point: tuple[float, float, float], seconds: float, suction: bool) -> Script:
        yield from self._go(point, seconds)
        self._arm.suction(suction)
        yield from self._go((*point[:2], self._plan.travel_z), seconds)

    def _go(self, point: tuple[float, float, float], seconds: float) -> Script:
        x, y, z = (
            round((to - at) * per_mm)
            for to, at, per_mm in zip(point, self._at, self._plan.steps_per_mm, strict=True)
        )
        self._at = point
        if x or y or z:
            yield self._glide(self._arm, (x, y, z), seconds)

    def _glide(self, mechanism: Mechanism, steps: Steps, seconds: float) -> float:
        mechanism.follow(_Glide(steps, self._timeline.now, self._timeline.now + seconds))
        return seconds


@dataclass(frozen=True)
class Dialect:
    """One part's words."""

    exchanges: Mapping[str, tuple[str, str]]
    """By the name of the job: the command, and the reply when it is done."""
    error: str
    banner: str | None
    halt: str | None


class LineBoard:
    def __init__(
        self,
        timeline: Timeline,
        motors: LineMotors,
        send: Callable[[bytes], None],
        dialects: Mapping[str, Dialect],
    ) -> None:
        self._timeline, self._motors, self._send, self._dialects = timeline, motors, send, dialects
        self._jobs: dict[str, Timer] = {}
        self._boot: Timer | None = None
        self._listening = False
        self._partial = b""

    def power_on(self, bootloader_s: float = 0.0) -> None:
        self.power_off()
        self._boot = self._timeline.after(bootloader_s, self._start)

    def power_off(self) -> None:
        self._listening, self._partial = False, b""
        if self._boot:
            self._boot.cancel()
        for part in self._dialects:
            self._stop(part, rebooted=True)

    def receive(self, data: bytes) -> None:
        if self._listening:
            *lines, self._partial = re.split(rb"[\r\n]+", self._partial + data)
            for line in filter(None, lines):
                self._obey(line.decode("latin-1"))

    def _start(self) -> None:
        self._listening = True
        for banner in {dialect.banner: None for dialect in self._dialects.values()}:
            if banner:
                self._say(banner)

    def _obey(self, line: str) -> None:
        halted = [part for part, dialect in self._dialects.items() if line == dialect.halt]
        for part in halted:
            self._stop(part, rebooted=False)
        for part, dialect in self._dialects.items():
            for name, (command, done) in dialect.exchanges.items():
                if line == command and part not in self._jobs:
                    script = self._motors.script(part, name, "carry" not in dialect.exchanges)
                    self._play(part, script, done)
                    return
        if not halted:
            self._say(next(iter(self._dialects.values())).error)

    def _play(self, part: str, script: Script, done: str) -> None:
        if (seconds := next(script, None)) is None:
            self._jobs.pop(part, None)
            self._say(done)
        else:
            self._jobs[part] = self._timeline.after(seconds, lambda: self._play(part, script, done))

    def _stop(self, part: str, rebooted: bool) -> None:
        if job := self._jobs.pop(part, None):
            job.cancel()
        self._motors.stop(part, rebooted=rebooted)

    def _say(self, line: str) -> None:
        data = line.encode() + b"\r\n"
        self._timeline.after(len(data) * _BYTE_S, lambda: self._send(data))
