"""Writing a file so that a power cut leaves the old one or the new one, never half of either."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from models.errors import InputError


@contextmanager
def drafting(path: Path) -> Iterator[Path]:
    """A place to write, which becomes `path` only once it is whole and on disk."""
    if not path.parent.is_dir():  # making it would put on the card what was meant for a stick
        raise InputError(
            "There is no folder {folder}. Plug in and mount the stick, or make the folder.",
            folder=path.parent,
        )
    with TemporaryDirectory(prefix=".draft-", dir=path.parent) as folder:
        draft = Path(folder) / path.name
        yield draft
        _sync(draft)
        draft.replace(path)
    _sync(path.parent)


def write_atomically(path: Path | str, content: str | bytes) -> None:
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    with drafting(Path(path)) as draft:
        draft.write_bytes(content.encode() if isinstance(content, str) else content)


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
