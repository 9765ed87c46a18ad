"""Arithmetic as an 8-bit chip does it: float32, int32 and home-made decimal conversion."""

import math
import re
import struct
from collections.abc import Iterable

from sim.grbl.errors import Code, Refused

Point = tuple[float, float, float]
ORIGIN: Point = (0.0, 0.0, 0.0)

FLOAT32 = struct.Struct("<f")
_LARGEST = 3.4e38
_INT32 = 2**31
_DIGITS_READ = 8
_NUMBER = re.compile(r"([-+]?)([0-9]*)(?:\.([0-9]*))?")


def f32(value: float) -> float:
    """Round to float32. Overflow saturates, which keeps infinities out of the timeline."""
    try:
        rounded: float = FLOAT32.unpack(FLOAT32.pack(value))[0]
    except OverflowError:
        return math.copysign(_LARGEST, value)
    return rounded


def point(values: Iterable[float]) -> Point:
    x, y, z = values
    return f32(x), f32(y), f32(z)


def to_steps(units: float, steps_per_unit: float) -> int:
    exact = f32(units * steps_per_unit)
    return int(exact + math.copysign(0.5, exact)) if abs(exact) < _INT32 else -_INT32


def to_units(steps: int, steps_per_unit: float) -> float:
    return f32(f32(steps) / steps_per_unit) if steps_per_unit else 0.0


def read_number(line: str, start: int) -> tuple[float, int]:
    """The number at `start`, and where it ends. Digits past the eighth count only as places."""
    match = _NUMBER.match(line, start)
    assert match  # every part of the pattern is optional
    sign, whole, fraction = match.groups("")
    digits = (whole + fraction)[:_DIGITS_READ]
    if not digits:
        raise Refused(Code.BAD_NUMBER)
    value = f32(int(digits))
    exponent = len(whole) - len(digits)
    while exponent:
        stride = 1 if exponent > 0 else max(exponent, -2)
        value = f32(value * f32(10.0**stride))
        exponent -= stride
    return -value if sign == "-" else value, match.end()


def decimal(value: float) -> str:
    """Three places, by way of an int32: from 2147483.648 upwards the figure sticks."""
    thousandths = int(min(f32(f32(f32(abs(value) * 100) * 10) + 0.5), _INT32))
    return f"{'-' if value < 0 else ''}{thousandths // 1000}.{thousandths % 1000:03}"
