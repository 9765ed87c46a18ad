"""The numbers after `error:` and `ALARM:`."""

from enum import IntEnum


class Code(IntEnum):
    NO_LETTER = 1
    BAD_NUMBER = 2
    BAD_STATEMENT = 3
    NEGATIVE = 4
    HOMING_DISABLED = 5
    PULSE_TOO_SHORT = 6
    NOT_IDLE = 8
    LOCKED = 9
    SOFT_LIMITS_NEED_HOMING = 10
    LINE_TOO_LONG = 11
    JOG_TOO_FAR = 15
    UNSUPPORTED = 20
    MODE_CONFLICT = 21
    NO_FEED = 22
    FRACTIONAL_CODE = 23
    AXIS_CONFLICT = 24
    REPEATED_WORD = 25
    NO_AXIS = 26
    BAD_LINE_NUMBER = 27
    MISSING_VALUE = 28
    NO_SUCH_ORIGIN = 29
    G53_NEEDS_LINE = 30
    AXIS_WITHOUT_MOTION = 31
    NO_AXIS_IN_PLANE = 32
    NO_ARC_CENTRE = 35
    UNUSED_WORD = 36
    TOOL_TOO_HIGH = 38


class Alarm(IntEnum):
    SOFT_LIMIT = 2
    RESET_WHILE_MOVING = 3
    RESET_WHILE_HOMING = 6
    DOOR_WHILE_HOMING = 7
    SWITCH_STUCK = 8
    SWITCH_NOT_FOUND = 9


class Refused(Exception):
    """The line is answered with an error and changes nothing."""

    def __init__(self, code: Code) -> None:
        self.code = code


class Aborted(Exception):
    """A reset unwinds whatever the firmware was doing."""
