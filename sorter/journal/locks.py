"""Locks between processes, which the kernel frees however their holder ends."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from models.errors import InputError


@contextmanager
def waiting_lock(folder: Path) -> Iterator[None]:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)


def try_lock(path: Path) -> IO[bytes] | None:
    """A file that holds the lock until it is closed, or None if another has it."""
    # Read-only, so that a lock file left by root does not shut out the service's user.
    file = os.fdopen(os.open(path, os.O_RDONLY | os.O_CREAT, 0o644), "rb")
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        file.close()
        return None
    return file


def machine_lock(folder: Path) -> IO[bytes]:
    """Held by whatever records cocoons in this state folder."""
    if lock := try_lock(folder / "machine.lock"):
        return lock
    raise InputError(
        "Another sorter is running on {folder}. Stop it first, or choose another state folder.",
        folder=folder,
    )
