"""A teaching run's cocoons, in the order in which they lie on the bench."""

from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from sorter.journal.database import Journal


class Taught(NamedTuple):
    serial: int
    """What the operator writes down: it counts from 1 in each teaching run."""
    number: int
    """The journal's number."""
    measured: bool
    label: str | None


@dataclass(frozen=True)
class Row:
    """What one press of Start scanned."""

    id: int
    """Counts from 1 in each teaching run."""
    job: int
    cocoons: list[Taught]
    group_label: str | None
    void: bool
    disturbed: bool
    """A cocoon went astray, so places in the row no longer match the scans."""

    @property
    def usable(self) -> list[Taught]:
        if self.void or self.disturbed:
            return []
        return [cocoon for cocoon in self.cocoons if cocoon.measured]


def teaching_rows(journal: Journal, teaching: int) -> list[Row]:
    cocoons = journal.rows(
        "SELECT job, void, group_label, number, coalesce(labels.label, group_label) AS label,"
        " reason = 'teaching' AND counts IS NOT NULL AND reference IS NOT NULL AS measured"
        " FROM jobs JOIN cocoons ON job = id LEFT JOIN labels USING (number)"
        " WHERE teaching = ? ORDER BY job, number",
        teaching,
    )
    rows: list[Row] = []
    for job, members in groupby(enumerate(cocoons, 1), lambda pair: pair[1]["job"]):
        taught = []
        for serial, cocoon in members:
            taught.append(Taught(serial, cocoon["number"], cocoon["measured"], cocoon["label"]))
        group = cocoon["group_label"]
        disturbed = not group and _disturbed(journal, job, [each.number for each in taught])
        rows.append(Row(len(rows) + 1, job, taught, group, bool(cocoon["void"]), disturbed))
    return rows


def _disturbed(journal: Journal, job: int, numbers: list[int]) -> bool:
    """Cocoons must fall in the order scanned. The last may be missing, as all are if hand-fed."""
    fell = [n for (n,) in journal.rows("SELECT number FROM drops WHERE job = ? ORDER BY id", job)]
    return fell != numbers[: len(fell)]
