"""Spectra into and out of the journal."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from models.errors import InputError
from models.model import Acquisition
from models.spectra import Spectra
from sorter.facts import Reference
from sorter.journal.database import FILE_NAME, Journal
from sorter.journal.rows import teaching_rows

_ARRAYS = ("wavelengths", "dark", "white")


def encode_counts(counts: NDArray[np.uint16]) -> bytes:
    return counts.astype("<u2", copy=False).tobytes()


def insert_reference(journal: Journal, reference: Reference, at: float) -> int:
    return journal.insert(
        "light_references",
        at=at,
        last_drop=journal.value("SELECT max(id) FROM drops") or 0,
        spectrometer=reference.spectrometer,
        acquisition=reference.acquisition.model_dump_json(),
        **{name: getattr(reference, name).astype("<f8").tobytes() for name in _ARRAYS},
    )


class References(dict[int, Reference]):
    """The journal's references by id, each read when first wanted."""

    def __init__(self, journal: Journal) -> None:
        self._journal = journal

    def __missing__(self, key: int) -> Reference:
        row = self._journal.row("SELECT * FROM light_references WHERE id = ?", key)
        self[key] = Reference(
            acquisition=Acquisition.model_validate_json(row["acquisition"]),
            spectrometer=row["spectrometer"],
            simulated=bool(self._journal.value("SELECT simulated FROM station")),
            **{name: np.frombuffer(row[name], "<f8") for name in _ARRAYS},
        )
        return self[key]

    def transmittance(self, cocoon: Any, axis: NDArray[np.float64]) -> NDArray[np.float64]:
        """Of a row of `cocoons`."""
        reference = self[cocoon["reference"]]
        own = reference.transmittance(np.frombuffer(cocoon["counts"], "<u2"))
        return np.interp(axis, reference.wavelengths, own)


def labelled_spectra(path: Path | str) -> Spectra:
    """Every labelled teaching cocoon in a state folder or journal file, a batch per run."""
    path = Path(path)
    file = path / FILE_NAME if path.is_dir() else path
    if not file.is_file():
        raise InputError("{path} holds no journal. Name a sorter's state folder.", path=path)
    journal = Journal(file)
    try:
        with journal.snapshot():
            runs = journal.rows("SELECT id FROM teachings")
            return taught_spectra(journal, [run for (run,) in runs])
    finally:
        journal.close()


def taught_spectra(journal: Journal, teachings: Sequence[int]) -> Spectra:
    usable = [
        (cocoon.number, cocoon.label, f"teaching {teaching}")
        for teaching in teachings
        for row in teaching_rows(journal, teaching)
        for cocoon in row.usable
        if cocoon.label
    ]
    if not usable:
        raise InputError("No taught cocoon has a label yet. Scan some, then enter their labels.")
    return stored_spectra(journal, *zip(*usable, strict=True))


def stored_spectra(
    journal: Journal,
    numbers: Sequence[int],
    labels: Sequence[str] | None = None,
    batches: Sequence[str] | None = None,
) -> Spectra:
    """The spectra of measured cocoons, on the wavelengths of the last."""
    sql = "SELECT reference, counts FROM cocoons WHERE number = ?"
    cocoons = [journal.row(sql, number) for number in numbers]
    references = References(journal)
    last = references[cocoons[-1]["reference"]]
    values = [references.transmittance(cocoon, last.wavelengths) for cocoon in cocoons]
    if any(reference.acquisition != last.acquisition for reference in references.values()):
        raise InputError(
            "These cocoons were scanned with different spectrometer settings. "
            "Use one teaching run, and void its rows from before the change."
        )
    return Spectra(
        last.wavelengths, values, labels, batches, last.acquisition, last.simulated, "journal"
    )
