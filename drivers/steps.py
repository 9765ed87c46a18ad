"""Work that takes time, without threads.

An operation is a generator. It yields the time by which it must run again, and is also resumed
whenever anything happens, so it looks afresh each time. `yield from` runs one to its end.
"""

import math
from collections.abc import Callable, Generator
from typing import NoReturn, TypeVar

from drivers.clock import Clock

T = TypeVar("T")
Steps = Generator[float, None, T]

AT_ONCE = -math.inf
"""Yield this after changing something that another operation may be waiting for."""


def sleep_until(clock: Clock, time: float) -> Steps[None]:
    while clock.now() < time:
        yield time


def sleep(clock: Clock, seconds: float) -> Steps[None]:
    return sleep_until(clock, clock.now() + seconds)


def within(clock: Clock, seconds: float, condition: Callable[[], object]) -> Steps[bool]:
    """Wait for `condition`; False if time ran out first."""
    deadline = clock.now() + seconds
    while not condition():
        if clock.now() >= deadline:
            return False
        yield deadline
    return True


def unless(operation: Steps[object], interrupted: Callable[[], object]) -> Steps[bool]:
    """Run an operation; False if it was abandoned part of the way."""
    while not interrupted():
        if (wake := next(operation, None)) is None:
            return True
        yield wake
    return False


def constantly(*checks: Callable[[], object]) -> Steps[NoReturn]:
    while True:
        for check in checks:
            check()
        yield math.inf


def together(*operations: Steps[object]) -> Steps[None]:
    """Run operations side by side until all have ended."""
    running = list(operations)
    while running:
        wake = math.inf
        for operation in tuple(running):
            time = next(operation, None)
            if time is None:
                running.remove(operation)
                wake = AT_ONCE
            elif time < wake:
                wake = time
        if running:
            yield wake


def alongside(main: Steps[T], *helpers: Steps[NoReturn]) -> Steps[T]:
    """Run `main` to its end, and endless helpers for as long as it lasts."""
    while True:
        try:
            wake = next(main)
        except StopIteration as end:
            result: T = end.value
            return result
        for helper in helpers:
            time = next(helper)
            if time < wake:
                wake = time
        yield wake
