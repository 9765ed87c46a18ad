"""What the transcripts do not show: damaged lines, power, and any bytes at all.

The expected error codes follow from the firmware's source.
"""

from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.sim.grbl_bench import Bench

BANNER = ["", "Grbl 1.1h ['$' for help]"]
LOCKED = "[MSG:'$H'|'$X' to unlock]"
ARM = {1: 255, 24: 300, 25: 3000, 26: 25, 27: 2} | {
    first + axis: value
    for first, value in {100: 80, 110: 18000, 120: 3000}.items()
    for axis in range(3)
}
LIMITED = {20: 1, 22: 1}
DRIVER_LINES = [
    b"$I\n", b"$I=ARM\n", b"$$\n", b"$120=3000\n", b"$G\n", b"$X\n", b"$H\n", b"M8\n", b"M9\n",
    b"G90 G21 G94 G1 X-12.5 Z-3 F12000\n", b"G0 Y-50\n", b"G0 Z-25\n", b"G4 P0\n", b"G4 P0.05\n",
    b"?", b"!", b"~", b"\x18",
]  # fmt: skip


def booted(extra=None, **more):
    bench = Bench(ARM | (extra or {}), switches=(1600, 800, 400), **more)
    bench.board.power_on()
    bench.ask(b"")
    return bench


def homed():
    bench = booted(LIMITED)
    assert bench.ask(b"$H\n") == ["ok"]
    return bench


def position(bench):
    (report,) = bench.ask(b"?")
    return [float(figure) for figure in report.split("|")[1].removeprefix("MPos:").split(",")]


def single_faults(line):
    for at, byte in enumerate(line):
        yield line[:at] + line[at + 1 :]
        for bit in range(8):
            yield line[:at] + bytes([byte ^ 1 << bit]) + line[at + 1 :]


@pytest.mark.parametrize(
    ("line", "code"),
    [
        ("G2 X-5 F100", 35), ("G3 Z-5 F100", 32), ("G2 X-5", 22), ("G90 G2 G1 X-5 F100", 24),
        ("G80 G1 X-5 F100", 21), ("G92 G1 X-5 F100", 24), ("G90 G21 G90 G0 X-5", 21),
        ("G90 G21 G4 G0 X-5", 28), ("G0 Y-5 Y-6", 25), ("G0 P-5", 4), ("G0 X-5 I-6", 36),
        ("G0 P0", 36), ("G4 X0", 28), ("G1 X-5 G12000", 20), ("G1 X-5 G18000", 23), ("L8", 36),
        ("G80 X1", 31), ("G10 X1", 28), ("M:", 2), ("$D", 2), ("$$4", 3), ("$110<5", 3),
        ("$I<ARM", 3), ("$J", 3), ("%I", 1), ("$113=1", 3), ("G93 G1 X-5", 22),
    ],
)  # fmt: skip
def test_a_damaged_line_is_refused_and_changes_nothing(line, code):
    bench = booted()
    modes = bench.ask(b"$G\n")
    assert bench.ask(f"{line}\n".encode()) == [f"error:{code}"]
    assert bench.ask(b"$G\n") == modes
    assert bench.axes.steps == (0, 0, 0)


@pytest.mark.parametrize(
    ("line", "x"),
    [
        (b"G91 G21 G0 X-5\n", -15),
        (b"G90 G20 G0 X-5\n", -127),
        (b"G0 X-1(5\n", -1),
        (b"G0 X-1;5\n", -1),
    ],
)
def test_a_damaged_line_can_move_to_the_wrong_place(line, x):
    bench = booted()
    bench.ask(b"G0 X-10\n")
    assert bench.ask(line) == ["ok"]
    assert position(bench)[0] == x
    assert bench.axes.steps[0] == x * 80


def test_m8_damaged_to_m0_holds_without_an_answer():
    bench = booted()
    assert bench.ask(b"M0\n") == []
    assert bench.ask(b"?")[0].startswith("<Hold:0")
    assert bench.ask(b"~") == ["ok"]


def test_a_mode_query_damaged_to_check_mode_acknowledges_moves_without_making_them():
    bench = booted()
    assert bench.ask(b"$C\nG0 X-5\nM8\n") == ["[MSG:Enabled]", "ok", "ok", "ok"]
    assert (bench.axes.steps, bench.axes.suction_changes) == ((0, 0, 0), [])


def test_a_reset_sent_before_the_soft_limit_message_is_lost():
    bench = homed()
    assert bench.ask(b"G0 X5\n", seconds=0.1) == ["ALARM:2"]
    assert bench.ask(b"\x18") == ["[MSG:Reset to continue]"]
    assert bench.ask(b"?$X\n") == []
    assert bench.ask(b"\x18") == ["ok", *BANNER, LOCKED]


def test_a_door_byte_ends_homing():
    bench = booted(LIMITED)
    bench.ask(b"$H\n", seconds=0.05)
    assert bench.ask(b"\x84") == ["ALARM:7", "ok", *BANNER, LOCKED]


def test_a_reboot_keeps_the_eeprom_and_nothing_else():
    bench = booted(name="table")
    assert bench.ask(b"$I\n")[0] == "[VER:1.1h.20190830:TABLE]"
    for line in (b"$I=arm 2\n", b"$130=55\n", b"M8\n", b"G0 X-5\n"):
        assert bench.ask(line) == ["ok"]
    bench.board.power_on(bootloader_s=1.5)
    assert bench.axes.suction_changes[-1] == (bench.timeline.now, False)
    assert bench.ask(b"$I\n", seconds=1.4) == []
    assert bench.ask(b"") == BANNER
    assert bench.ask(b"$I\n")[0] == "[VER:1.1h.20190830:ARM2]"
    assert bench.board.settings[130] == 55
    assert position(bench) == [0, 0, 0]


def test_without_power_the_motors_stop_and_a_reply_breaks_off():
    bench = booted()
    bench.ask(b"G0 X-100\n", seconds=0.2)
    bench.ask(b"?", seconds=0.001)
    stopped_at = bench.axes.steps
    bench.board.power_off()
    assert bench.ask(b"?") == []
    assert -8000 < stopped_at[0] < 0
    assert bench.axes.steps == stopped_at


def outcome_of(line):
    bench = booted()
    replies = bench.ask(line)
    if replies != ["ok"]:
        return "error or extra reply" if replies else "no reply"
    if bench.axes.steps != (1000, 0, 0):
        return "wrong position"
    harmless = bench.ask(b"$G\n")[0] == "[GC:G1 G54 G17 G21 G90 G94 M5 M9 T0 F12000 S0]"
    return "harmless" if harmless else "wrong mode or feed"


def test_single_faults_in_a_move_turn_out_as_often_as_on_the_firmware():
    """The counts come from the same 144 lines sent to the unmodified firmware."""
    assert Counter(map(outcome_of, single_faults(b"G1 X12.5 F12000\n"))) == {
        "error or extra reply": 56,
        "no reply": 14,
        "harmless": 8,
        "wrong mode or feed": 40,
        "wrong position": 26,
    }


def test_no_single_fault_in_a_drivers_line_leaves_a_board_that_resets_cannot_reach():
    for line in DRIVER_LINES:
        for damaged in single_faults(line):
            bench = booted({22: 1})
            bench.ask(b"$X\n")
            bench.ask(damaged + b"G4 P0\n?")
            assert BANNER[1] in bench.ask(b"\x18"), damaged


@settings(max_examples=150)
@given(st.lists(st.tuples(st.sampled_from([*b"XYZ!~"]), st.integers(0, 40), st.floats(0, 0.2))))
def test_queued_moves_and_holds_lose_no_steps(acts):
    bench = booted()
    target = [0, 0, 0]
    for byte, place, pause in acts[:12]:
        if byte in b"XYZ":
            target[b"XYZ".index(byte)] = place
        bench.ask(b"G0%c%d\n" % (byte, place) if byte in b"XYZ" else bytes([byte]), pause)
    bench.ask(b"")
    bench.ask(b"~", seconds=20)
    assert position(bench) == target
    assert bench.axes.steps == tuple(80 * place for place in target)


NUMBERS = st.sampled_from(["0", "1", "-1", ".001", "2", "20", "92", "93", "255", "9" * 45])
WORDS = st.lists(st.tuples(st.sampled_from("GGGMXYZFPLS"), NUMBERS).map("".join), max_size=4)
SETTING = st.builds("${}={}\n".format, st.sampled_from([*ARM, 11, 20, 22, 23, 130, 132]), NUMBERS)
BYTES = st.one_of(
    st.binary(max_size=12),
    st.sampled_from([*DRIVER_LINES, b"\x84", b"\xa0", b"\x92", b"$C\n", b"$SLP\n", b"$J=X-1F9\n"]),
    WORDS.map(lambda words: "".join(words).encode() + b"\n"),
    SETTING.map(str.encode),
)


@settings(max_examples=300)
@given(st.lists(st.tuples(BYTES, st.sampled_from([0, 0.002, 0.05, 1])), min_size=5, max_size=25))
def test_any_bytes_get_whole_lines_and_two_resets_bring_the_banner(traffic):
    bench = booted({22: 1})
    bench.ask(b"$X\n")
    for data, pause in traffic:
        bench.ask(data, pause)
        assert all(line.endswith("\r\n") and line.isascii() for _, line in bench.replies)
    assert BANNER[1] in bench.ask(b"\x18") + bench.ask(b"\x18")
