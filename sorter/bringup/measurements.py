"""Measures what the driver and the settings can only assume. Needs a table that is empty."""

import math
from collections.abc import Callable

import numpy as np

from drivers.faults import Fault
from drivers.frames import Scan
from drivers.steps import Steps, T, alongside, sleep, sleep_until
from models.parts import Floats
from sorter.bringup.findings import Report
from sorter.bringup.lag import await_lead, longest_lag, scans_from
from sorter.bringup.supervision import Supervisor
from sorter.control.carousel import Carousel
from sorter.control.light import Light
from sorter.control.references import Prompt, acquisition_of, checked
from sorter.facts import Reference
from sorter.settings import EXPOSURE_MARGIN_S

_IDLE_GAPS_S = (0.0, 0.3, 1.0, 10.0)
_READ_AFTER_GAP = 6
_SIGMAS = 6.0
_LONGEST_LAG_S = 0.4
_WHITE_PEAK = (0.5, 0.8, 0.9)  # least, best and most, as shares of saturation


class Measurements:
    def __init__(
        self,
        supervisor: Supervisor,
        carousel: Carousel,
        light: Light,
        report: Report,
        request: Callable[[Prompt], None],
    ) -> None:
        self._supervisor, self._carousel, self._light = supervisor, carousel, light
        self._report, self._request = report, request
        self._machine = machine = supervisor.machine
        self._clock, self._spectrometer = machine.clock, machine.spectrometer
        self._settings = machine.settings

    def take(self) -> Steps[None]:
        if not self._light.can_shade:
            yield from self._prompt("cover")
        self._light.shade()
        dark = yield from self._streaming(self._stack())
        self._lit_above = _levels(dark).mean() + _least_change(dark)
        yield from self._attenuate(True)
        self._light.shine()
        yield from sleep_until(self._clock, self._light.warm_at)
        white = yield from self._streaming(self._stack())
        self._noise(dark, white)
        yield from self._streaming(self._settling(_least_change(white)))
        yield from self._attenuate(False)  # the open beam shows the least trace of light
        if self._light.can_shade:
            yield from self._stale_scans()
            yield from self._streaming(self._freshness())
        else:
            self._report.note("freshness", "Not measured: nothing here can switch the light.")
        if "heartbeat" in self._machine.pins.outputs:
            yield from self._streaming(self._heartbeat_relay())
        self._light.extinguish()

    def _noise(self, dark: Floats, white: Floats) -> None:
        settings, device = self._settings.spectrometer, self._spectrometer
        means = dark.mean(axis=0), white.mean(axis=0)
        acquisition = acquisition_of(settings)
        checked(Reference(device.wavelengths, *means, acquisition, "", False), device.saturation)
        ratio = np.median((means[1] - means[0]) / _pixel_noise(white))
        self._report.ok(
            "noise",
            f"One scan has {np.median(_pixel_noise(dark)):.1f} counts RMS in the dark; "
            f"in the white, signal to noise is {ratio:.0f}:1 at the median pixel.",
        )
        least, best, most = _WHITE_PEAK
        peak, key = means[1].max() / device.saturation, "spectrometer.integration_ms"
        text = f"White peaks at {peak:.0%} of the range."
        if least <= peak <= most:
            self._report.ok("noise", f"{text} Keep {key} = {settings.integration_ms}.")
        else:
            better = round(settings.integration_ms * best / peak)
            self._report.note("noise", f"{text} Change the attenuator, or set {key} = {better}.")

    def _settling(self, least_change: float) -> Steps[None]:
        settle_s = self._settings.timing.settle_ms / 1000
        index_s = 0.0

        def trial(lead_s: float) -> Steps[list[tuple[float, bool]]]:
            nonlocal index_s
            yield from await_lead(self._machine, index_s + lead_s)
            began = self._clock.now()
            yield from alongside(self._carousel.index(), self._carousel.watch())
            stopped = self._carousel.rested_at - settle_s
            index_s = stopped - began
            scans = yield from scans_from(self._machine, stopped, stopped + _LONGEST_LAG_S)
            still = _level(scans[-1])
            return [(s.began - stopped, abs(_level(s) - still) > least_change) for s in scans]

        yield from trial(0.0)  # to learn how long an index takes
        lag_ms = 1000 * (yield from longest_lag(trial, _LONGEST_LAG_S))
        text = f"An empty pocket is steady {lag_ms:.0f} ms after the table stops"
        self._report.timing("settling", text, "timing.settle_ms", lag_ms, 1000 * settle_s)

    def _stale_scans(self) -> Steps[None]:
        counts, passed = [], 0
        for gap_s in _IDLE_GAPS_S:
            yield from self._streaming(self._see_light())
            yield from sleep(self._clock, gap_s)
            self._light.shade()
            yield from sleep_until(self._clock, dark_at := self._light.steady_at)
            scans = yield from self._streaming(self._scans(_READ_AFTER_GAP, -math.inf))
            stale = [scan for scan in scans if _level(scan) > self._lit_above]
            counts.append(f"{len(stale)} after {gap_s:g} s")
            passed += sum(scan.began >= dark_at for scan in stale)
        text = f"Stale scans after an idle gap: {', '.join(counts)}."
        if passed:
            fix = "Follow the next line, then measure again. If it stays, send us a --trace."
            self._report.problem("freshness", f"{text} {passed} passed as fresh.", fix)
        else:
            self._report.ok("freshness", f"{text} The driver knew each; there is nothing to set.")

    def _freshness(self) -> Steps[None]:
        light, latency_ms = self._light, self._settings.spectrometer.latency_ms
        allowed_s = 0.0

        def trial(lead_s: float) -> Steps[list[tuple[float, bool]]]:
            nonlocal allowed_s
            yield from self._see_light()
            yield from await_lead(self._machine, lead_s)
            switched = self._clock.now()
            light.shade()
            allowed_s = light.steady_at - switched
            until = light.steady_at + _LONGEST_LAG_S
            scans = yield from scans_from(self._machine, switched, until)
            return [(scan.began - switched, _level(scan) > self._lit_above) for scan in scans]

        yield from trial(0.0)
        lag_s = yield from longest_lag(trial, allowed_s + _LONGEST_LAG_S)
        text = (
            f"Light was last seen in a scan said to begin {1000 * lag_s:.0f} ms after it was "
            f"switched off, of {1000 * allowed_s:.0f} ms allowed"
        )
        needed_ms = latency_ms + 1000 * (lag_s - allowed_s)
        self._report.timing("freshness", text, "spectrometer.latency_ms", needed_ms, latency_ms)

    def _heartbeat_relay(self) -> Steps[None]:
        yield from self._see_light()
        self._supervisor.pulsing = False
        scan = yield from self._spectrometer.fresh(self._clock.now() + EXPOSURE_MARGIN_S)
        self._light.extinguish()
        text = f"{EXPOSURE_MARGIN_S:g} s after the heartbeat stopped, the lamp was"
        if _level(scan) <= self._lit_above:
            self._report.ok("heartbeat", f"{text} dark.")
        else:
            fix = "Put the relay in the lamp's supply, and set it to drop out after 1 s."
            self._report.problem("heartbeat", f"{text} still lit.", fix)

    def _see_light(self) -> Steps[None]:
        self._light.shine()
        if _level((yield from self._spectrometer.fresh(self._steady_from()))) <= self._lit_above:
            raise Fault("lamp", "no light through an empty pocket")

    def _attenuate(self, on: bool) -> Steps[None]:
        self._light.attenuate(on)
        if "white" not in self._machine.pins.outputs:
            yield from self._prompt("white_in" if on else "white_out")

    def _prompt(self, prompt: Prompt) -> Steps[None]:
        self._request(prompt)
        return self._supervisor.buttons.await_start()

    def _stack(self) -> Steps[Floats]:
        scans = yield from self._scans(self._settings.light.reference_scans, self._steady_from())
        return np.array([scan.counts for scan in scans], dtype=np.float64)

    def _scans(self, count: int, since: float) -> Steps[list[Scan]]:
        scans = []
        for _ in range(count):
            scans.append((yield from self._spectrometer.fresh(since)))
        return scans

    def _steady_from(self) -> float:
        return max(self._light.steady_at, self._clock.now())

    def _streaming(self, operation: Steps[T]) -> Steps[T]:
        return alongside(operation, self._spectrometer.stream())


def _level(scan: Scan) -> float:
    return float(scan.counts.mean())


def _levels(stack: Floats) -> Floats:
    return np.asarray(stack.mean(axis=1))


def _pixel_noise(stack: Floats) -> Floats:
    """From the steps between scans, so that slow drift does not count."""
    return np.asarray(np.sqrt(np.mean(np.diff(stack, axis=0) ** 2, axis=0) / 2)).clip(0.1)


def _least_change(stack: Floats) -> float:
    """The smallest change of level that is not noise."""
    return _SIGMAS * float(_pixel_noise(_levels(stack)) + 0.5)
