"""The Ocean NIRQuest512, through pyseabreeze and pyusb."""

import errno
import gc
import struct
from collections import deque
from contextlib import suppress
from typing import Annotated, Any, NoReturn

import numpy as np
import usb.core
import usb.util
from pydantic import Field
from seabreeze.pyseabreeze.devices import SeaBreezeDevice
from seabreeze.pyseabreeze.exceptions import SeaBreezeError
from seabreeze.pyseabreeze.transport import (
    USBTransportDeviceInUse,
    USBTransportError,
    USBTransportHandle,
)

from drivers.clock import Clock
from drivers.faults import Fault
from drivers.frames import FRAME_BYTES, BadFrame, FrameCheck, Scan
from drivers.freshness import Freshness
from drivers.ports import wire_log
from drivers.steps import AT_ONCE, Steps, sleep, sleep_until, within
from drivers.strict import Milliseconds, Seconds, Strict

_VENDOR, _PRODUCT = 0x2457, 0x1026
_COMMANDS, _REPLIES, _SPECTRA = 0x01, 0x81, 0x82
_PACKET_BYTES = 64
_LOOK_MS = 2  # the longest that a read holds up the control thread
_COMMAND_MS = 250  # seabreeze would wait a second
_PATIENCE_S = 1.0
_FRESH_WITHIN_S = 20.0
_BAD_IN_A_ROW = 4
_TEMPERATURE_EVERY_S = 2.0
_SETTLED_C, _STRAYED_C = 0.5, 2.0
_OPEN_ERRORS = (
    OSError, ValueError, IndexError, struct.error,
    SeaBreezeError, USBTransportError, USBTransportDeviceInUse,
)  # fmt: skip


class SpectrometerSettings(Strict):
    integration_ms: Annotated[int, Field(ge=20, le=1000)] = 200
    scans: Annotated[int, Field(ge=1, le=16)] = 4
    boxcar: Annotated[int, Field(ge=0, le=20)] = 4
    set_point_c: Annotated[float, Field(ge=-25, le=20)] | None = None
    """By default, the one in the device's EEPROM."""
    cooling_s: Seconds = 300
    latency_ms: Milliseconds = 2
    """How long after the end of a scan its frame may first appear."""


class NirQuest:
    """`stream` keeps the detector read; `fresh` takes scans from that stream."""

    def __init__(self, settings: SpectrometerSettings, clock: Clock, backend: object = None):
        self.period_s = settings.integration_ms / 1000
        self.discarded = 0
        """Frames that were damaged or never came."""
        self._settings, self._clock, self._backend = settings, clock, backend
        self._scans: deque[Scan] = deque(maxlen=8)
        self._usb: Any = None
        self._device: Any = None
        self._asked: float | None = None
        self._broken = False

    def connect(self) -> None:
        if self._device and not self._broken:
            return
        self.close()
        gc.collect()  # an old handle resets the device when it is finalised
        # Opened directly: seabreeze's own discovery sends multicast and resets every device.
        try:
            self._usb = usb.core.find(idVendor=_VENDOR, idProduct=_PRODUCT, backend=self._backend)
            if self._usb is None:
                raise Fault("spectrometer_missing", "no USB device 2457:1026")
            self._open()
        except _OPEN_ERRORS as error:
            self.close()
            denied = getattr(error, "errno", None) == errno.EACCES
            code = "spectrometer_denied" if denied else "spectrometer_missing"
            raise Fault(code, repr(error)) from None

    def close(self) -> None:
        if self._device:
            self._device.close()
        if self._usb:
            with suppress(OSError):
                usb.util.dispose_resources(self._usb)
        self._usb = self._device = None
        self._broken = False

    def cool(self) -> Steps[None]:
        deadline = self._clock.now() + self._settings.cooling_s
        while abs((now_c := self.temperature()) - self.set_point_c) > _SETTLED_C:
            if self._clock.now() > deadline:
                raise self._fault("cooler", f"{now_c} °C, set to {self.set_point_c} °C")
            yield from sleep(self._clock, 1.0)

    def temperature(self) -> float:
        try:
            self._usb.write(_COMMANDS, b"\x72", _COMMAND_MS)
            return float(struct.unpack("<h", self._read(_REPLIES, 2, _COMMAND_MS))[0] / 10)
        except (OSError, BadFrame, struct.error) as error:
            raise self._fault("spectrometer_lost", repr(error)) from None

    def fresh(self, since: float) -> Steps[Scan]:
        """The next sound scan that began at `since` or later."""

        def found() -> bool:
            while self._scans and self._scans[0].began < since:
                self._scans.popleft()
            return bool(self._scans)

        if not (yield from within(self._clock, _FRESH_WITHIN_S, found)):
            raise self._fault("spectrometer_frames", "no scan could be shown to be fresh")
        return self._scans.popleft()

    def stream(self, *, cooled: bool = True) -> Steps[NoReturn]:
        """Ask for frame after frame. While `cooled`, also see that the detector stays so."""
        bad_in_a_row, temperature_due = 0, 0.0
        while True:
            try:
                yield from self._next_frame()
                bad_in_a_row = 0
            except BadFrame as bad:
                wire_log.debug("usb < bad frame: %s", bad)
                self._freshness.lost_one()
                self.discarded += 1
                if (bad_in_a_row := bad_in_a_row + 1) == _BAD_IN_A_ROW:
                    raise self._fault("spectrometer_frames", str(bad)) from None
            except OSError as error:
                raise self._fault("spectrometer_lost", repr(error)) from None
            yield AT_ONCE  # the frame is used before anything else is asked
            if cooled and self._clock.now() >= temperature_due:
                temperature_due = self._clock.now() + _TEMPERATURE_EVERY_S
                if abs((now_c := self.temperature()) - self.set_point_c) > _STRAYED_C:
                    raise self._fault("cooler", f"{now_c} °C, set to {self.set_point_c} °C")

    def _next_frame(self) -> Steps[None]:
        if self._asked is None:  # else a stream that was ended left its request behind
            self._usb.write(_COMMANDS, b"\x09", _COMMAND_MS)
            self._asked = self._clock.now()
        asked, awaited, frame = self._asked, None, b""
        deadline = self._clock.now() + self.period_s + _PATIENCE_S
        yield from sleep_until(self._clock, self._freshness.next_due)
        try:
            while not frame and (looked := self._clock.now()) < deadline:
                if not (frame := self._read(_SPECTRA, FRAME_BYTES)):
                    awaited = looked + _LOOK_MS / 1000
                    yield AT_ONCE
            frame = frame or self._read(_SPECTRA, FRAME_BYTES)
            if frame and len(frame) % _PACKET_BYTES == 0:  # time ran out between two packets
                frame += self._read(_SPECTRA, FRAME_BYTES - len(frame), 10 * _LOOK_MS)
        except BadFrame:
            self._asked = None
            raise
        self._asked = None
        checksum = self._check.checksum(frame)
        began = self._freshness.began(asked, awaited, self._clock.now())
        wire_log.debug("usb < frame %08x, begun at %.4f or later", checksum, began)
        self._scans.append(Scan(frame, checksum, began))

    def _read(self, endpoint: int, size: int, timeout_ms: int = _LOOK_MS) -> bytes:
        try:
            return bytes(self._usb.read(endpoint, size, timeout_ms))
        except usb.core.USBTimeoutError:
            return b""
        except usb.core.USBError as error:
            if error.errno == errno.EOVERFLOW:
                raise BadFrame("overflow") from None
            raise

    def _open(self) -> None:
        self._usb.set_configuration()
        for endpoint in (_REPLIES, _SPECTRA):  # a killed process may have left replies behind
            for _ in range(8):
                with suppress(BadFrame):
                    if not self._read(endpoint, FRAME_BYTES):
                        break
        self._device = SeaBreezeDevice(USBTransportHandle(self._usb))
        self._device.open()
        features = self._device.f
        self._read_eeprom(features)
        features.spectrometer.set_trigger_mode(0)
        features.spectrometer.set_integration_time_micros(self._settings.integration_ms * 1000)
        cooler = features.thermo_electric  # pyseabreeze does not apply the EEPROM's defaults
        cooler.set_temperature_setpoint_degrees_celsius(self.set_point_c)
        cooler.enable_tec(True)
        self._check = FrameCheck(self.saturation)
        self._freshness = Freshness(self.period_s, self._settings.latency_ms / 1000)
        self._asked = None

    def _read_eeprom(self, features: Any) -> None:
        self.serial_number: str = self._device.serial_number
        self.wavelengths = np.asarray(features.spectrometer.get_wavelengths(), dtype=np.float64)
        if not (np.diff(self.wavelengths) > 0).all():
            raise ValueError("the wavelength calibration in the EEPROM does not rise")
        features.raw_usb_bus_access.raw_usb_write(b"\x05\x11", "primary_out")
        slot = features.raw_usb_bus_access.raw_usb_read("primary_in", 17)
        tenths_c, saturation = struct.unpack_from("<hI", slot, 4)
        # Counts stay as the converter gave them, so a blank or erased slot cannot scale them.
        self.saturation: int = saturation if 0 < saturation <= 0xFFFF else 0xFFFF
        stored_c = tenths_c / 10 if saturation == self.saturation else -5.0
        wanted_c = self._settings.set_point_c
        self.set_point_c: float = min(max(stored_c, -25), 20) if wanted_c is None else wanted_c

    def _fault(self, code: str, detail: str) -> Fault:
        self._broken = True  # closing resets the device, which is too slow to do before a halt
        return Fault(code, detail)
