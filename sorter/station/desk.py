"""The control loop's side of the records."""

import sqlite3
import threading
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress

from drivers.faults import Fault
from models.errors import InputError
from sorter.facts import Decision, Fact, Job
from sorter.journal.locks import machine_lock
from sorter.station import Station
from sorter.station.clerk import Clerk, Entry
from sorter.station.shift import Shift, begin_shift


class StationDesk:
    """Queues facts on the control thread; `flush`, on any other, commits them."""

    def __init__(
        self, station: Station, wake: Callable[[], None], today: Callable[[], float] = time.time
    ) -> None:
        self.notify: Callable[[], None] = lambda: None
        self.durable = 0
        self.write_error: str | None = None
        self._station, self._wake, self._today = station, wake, today
        self._machine_lock = machine_lock(station.folder)
        self._writing = threading.Lock()
        self._queue: deque[Entry] = deque()
        self._clerk = Clerk(station)
        self._shift: Shift | None = None
        self._ticket = 0
        self._number = station.last_number()

    @property
    def objection(self) -> str | None:
        """Stays set until the next `begin`."""
        return self._shift.objection if self._shift else None

    def begin(self) -> Job:
        self.flush()  # an alarm that is still queued must count
        with self._writing:
            self._shift = None
            if self.write_error:
                raise Fault("journal", self.write_error)
            try:
                self._shift = begin_shift(self._station, self._today())
            except (sqlite3.Error, InputError) as error:
                raise Fault("journal", str(error)) from error
            return self._shift.job

    def next_number(self) -> int:
        self._number += 1
        return self._number

    def record(self, fact: Fact) -> int:
        shift, drift = self._shift, None
        if shift and isinstance(fact, Decision) and fact.verdict:
            drift = shift.see(fact.verdict)
        self._queue.append(Entry(fact, self._today(), shift, drift))
        self._ticket += 1
        self.notify()
        return self._ticket

    def flush(self) -> None:
        """Commit what is queued. After a failure it stays queued, and `write_error` says why."""
        with self._writing:
            before = (self.objection, self.write_error)
            batch = list(self._queue.copy())
            try:
                self._commit(batch)
                if self._shift:
                    self._shift.review(self._station, self._today())
                self.write_error = None
            except (sqlite3.Error, OSError, InputError) as error:
                self._clerk.forget()
                self.write_error = str(error)
            changed = before != (self.objection, self.write_error)
        if batch or changed:
            self._wake()

    def close(self) -> None:
        self.flush()
        with suppress(sqlite3.Error):
            self._station.journal.close()
        self._machine_lock.close()

    def _commit(self, batch: list[Entry]) -> None:
        if not batch:
            return
        with self._station.journal.transaction():
            for entry in batch:
                self._clerk.write(entry)
        for _ in batch:
            self._queue.popleft()
        self.durable += len(batch)
