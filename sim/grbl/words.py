"""From the bytes of a line to its G-code words, with the errors that need no context."""

import re
from functools import lru_cache

from sim.grbl.errors import Code, Refused
from sim.grbl.numbers import f32, read_number

LONGEST_LINE = 79

_IGNORED = re.compile(rb"\([^)]*\)?|;.*|[\x00- /]", re.DOTALL)
_GROUPS = {
    "action": "G4 G10 G28 G28.1 G30 G30.1 G53 G92 G92.1",
    "motion": "G0 G1 G2 G3 G38.2 G38.3 G38.4 G38.5 G80",
    "plane": "G17 G18 G19",
    "distance": "G90 G91",
    "arc_distance": "G91.1",
    "feed_mode": "G93 G94",
    "units": "G20 G21",
    "cutter": "G40",
    "tool_length": "G43.1 G49",
    "origin": "G54 G55 G56 G57 G58 G59",
    "path": "G61",
    "flow": "M0 M1 M2 M30",
    "spindle": "M3 M4 M5",
    "coolant": "M8 M9",
}
_GROUP_OF = {code: group for group, codes in _GROUPS.items() for code in codes.split()}
_CLAIM_AXES = {"G0", "G1", "G2", "G3", "G38", "G43", "G49"}
_CLAIM_AXES_IF_WHOLE = {"G10", "G28", "G30", "G92"}
# Any other fraction of these is an unknown command; of the rest, a fractional one.
_HAVE_VARIANTS = {"G28", "G30", "G38", "G43", "G61", "G90", "G91", "G92"}


@lru_cache(maxsize=1024)
def clean(raw: bytes) -> str:
    """The line as the firmware keeps it: in capitals, without blanks and comments."""
    return _IGNORED.sub(b"", raw).upper().decode()


class Words:
    def __init__(self, line: str) -> None:
        self.codes: dict[str, str] = {}  # by modal group
        self.values: dict[str, float] = {}  # by letter
        self.axes_for: str | None = None  # the group whose command uses X, Y and Z
        at = 0
        while at < len(line):
            letter = line[at]
            if not "A" <= letter <= "Z":
                raise Refused(Code.NO_LETTER)
            value, at = read_number(line, at + 1)
            if letter in "GM":
                self._add_code(letter, value)
            else:
                self._add_value(letter, value)

    def _add_code(self, letter: str, value: float) -> None:
        # The number is cut to a byte, so M400 counts as M144 with a fraction.
        number = int(value) % 256
        hundredths = round(f32(100 * (value - number))) % 65536
        whole = f"{letter}{number}"
        code = f"{letter}{number + hundredths / 100:g}"
        claims_axes = whole in _CLAIM_AXES or code in _CLAIM_AXES_IF_WHOLE
        if claims_axes and self.axes_for:
            raise Refused(Code.AXIS_CONFLICT)
        group = _GROUP_OF.get(code)
        if hundredths and (letter == "M" or (whole in _GROUP_OF and whole not in _HAVE_VARIANTS)):
            raise Refused(Code.FRACTIONAL_CODE)
        if not group:
            raise Refused(Code.UNSUPPORTED)
        if group in self.codes:
            raise Refused(Code.MODE_CONFLICT)
        self.codes[group] = code
        if claims_axes:
            self.axes_for = group

    def _add_value(self, letter: str, value: float) -> None:
        if letter not in "FIJKLNPRSTXYZ":
            raise Refused(Code.UNSUPPORTED)
        if letter == "T" and value > 255:
            raise Refused(Code.TOOL_TOO_HIGH)
        if letter in self.values:
            raise Refused(Code.REPEATED_WORD)
        if value < 0 and letter in "FNPST":
            raise Refused(Code.NEGATIVE)
        self.values[letter] = value
