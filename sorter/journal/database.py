"""Connections and transactions, for any number of threads and processes."""

import sqlite3
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from importlib import resources
from pathlib import Path
from typing import Any

from models.errors import InputError
from sorter.journal.locks import waiting_lock

FILE_NAME = "journal.sqlite"
VERSION = 1
APPLICATION_ID = int.from_bytes(b"COCN")
BUSY_TIMEOUT_S = 10


class Journal:
    """Each thread gets a connection of its own. `durable=False` skips the syncs."""

    def __init__(
        self, path: Path, *, durable: bool = True, today: Callable[[], float] = time.time
    ) -> None:
        self.path = path
        self.today = today
        self._durable = durable
        self._local = threading.local()
        try:
            with waiting_lock(path.parent):
                if not path.exists():
                    path.touch()  # SQLite itself would deny the group leave to write
                if not self.value("SELECT count(*) FROM sqlite_schema"):
                    self._create()
            check_format(self.db, path)
        except sqlite3.Error as error:
            raise unreadable(path, error) from error

    @property
    def db(self) -> sqlite3.Connection:
        if not hasattr(self._local, "db"):
            db = sqlite3.connect(self.path, BUSY_TIMEOUT_S, isolation_level=None)
            db.row_factory = sqlite3.Row
            db.execute(f"PRAGMA synchronous = {'FULL' if self._durable else 'OFF'}")
            db.execute("PRAGMA temp_store = MEMORY")
            db.execute("PRAGMA journal_size_limit = 16000000")
            self._local.db = db
        connection: sqlite3.Connection = self._local.db
        return connection

    def close(self) -> None:
        """Close this thread's connection. It opens again when next used."""
        if db := self._local.__dict__.pop("db", None):
            db.close()

    def run(self, sql: str, *values: object) -> None:
        self.db.execute(sql, values)

    def rows(self, sql: str, *values: object) -> list[Any]:
        return self.db.execute(sql, values).fetchall()

    def row(self, sql: str, *values: object) -> Any:
        """The first row, or None."""
        return next(iter(self.rows(sql, *values)), None)

    def value(self, sql: str, *values: object) -> Any:
        """The first cell, or None."""
        row = self.row(sql, *values)
        return None if row is None else row[0]

    def insert(self, table: str, **cells: object) -> int:
        marks = ", ".join("?" * len(cells))
        sql = f"INSERT INTO {table} ({', '.join(cells)}) VALUES ({marks})"
        return self.db.execute(sql, tuple(cells.values())).lastrowid or 0

    def update(self, table: str, key: int, **cells: object) -> None:
        assignments = ", ".join(f"{column} = ?" for column in cells)
        self.run(f"UPDATE {table} SET {assignments} WHERE id = ?", *cells.values(), key)

    def log(self, code: str, detail: str = "", lot: int | None = None, operator: str = "") -> None:
        self.insert("log", at=self.today(), lot=lot, code=code, detail=detail, operator=operator)

    @contextmanager
    def transaction(self, mode: str = "IMMEDIATE") -> Iterator[None]:
        """All or nothing. Inside another transaction, it is part of that one."""
        db = self.db
        if db.in_transaction:
            yield
            return
        with db:
            db.execute(f"BEGIN {mode}")
            yield

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        """Read one moment's records, without holding up a writer."""
        with self.transaction("DEFERRED"):
            yield

    @contextmanager
    def change(self) -> Iterator[None]:
        """A transaction that a running machine notices at its next flush."""
        try:
            with self.transaction():
                yield
                self.run("UPDATE station SET revision = revision + 1")
        except sqlite3.OperationalError as error:
            raise InputError(
                "The records could not be saved ({cause}). "
                "Check the free space and the permissions, then try again.",
                cause=error,
            ) from error

    def _create(self) -> None:
        schema = (resources.files(__package__) / "schema.sql").read_text("utf-8")
        self.db.executescript(
            f"PRAGMA journal_mode = WAL; BEGIN; {schema} PRAGMA user_version = {VERSION};"
            f"PRAGMA application_id = {APPLICATION_ID}; COMMIT;"
        )


def check_format(db: sqlite3.Connection, path: Path) -> None:
    with closing(db.execute("SELECT * FROM pragma_application_id, pragma_user_version")) as found:
        application, version = found.fetchone()
    if application != APPLICATION_ID:
        raise InputError("{path} is not a sorter's journal. Choose another file.", path=path)
    if version > VERSION:
        raise newer_format(path, version, VERSION)


def newer_format(path: Path | str, version: int, known: int) -> InputError:
    return InputError(
        "{path} has format version {version}, and this program reads version {known}. "
        "Install a newer cocoon-sorter.",
        path=path,
        version=version,
        known=known,
    )


def unreadable(path: Path, cause: sqlite3.Error) -> InputError:
    return InputError(
        "The journal {path} cannot be read ({cause}). Check its permissions, or restore a backup.",
        path=path,
        cause=cause,
    )
