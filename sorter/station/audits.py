"""Audits: cut a random sample of a bin, and pass or hold its trays."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from models.errors import InputError
from sorter.journal.database import Journal
from sorter.station.forms import bin_code
from sorter.station.lots import Lots
from sorter.station.recipes import Recipes
from sorter.station.sampling import MAX_CUT, Outcome, advised_sample, fewest_to_cut, judge
from sorter.station.trays import Tray, Trays


@dataclass(frozen=True)
class Plan:
    bin: str
    cocoons: int
    cut: int
    most_wrong: int
    """The most that may be wrong among `cut`."""
    fewest: int
    """So few pass too, if none is wrong."""
    draw: dict[int, int]
    """How many to take from each tray."""


@dataclass(frozen=True)
class Audit:
    id: int
    at: float
    lot: int
    bin: str
    trays: list[int]
    cocoons: int
    cut: int
    wrong: int
    bound: float
    """The purity is at least this, with `confidence`."""
    confidence: float
    pass_mark: float
    outcome: Outcome
    operator: str

    @property
    def purity(self) -> float:
        return 1 - self.wrong / self.cut


class Audits:
    def __init__(self, journal: Journal, recipes: Recipes, lots: Lots, trays: Trays) -> None:
        self._journal, self._recipes, self._lots, self._trays = journal, recipes, lots, trays

    def of(self, lot: int) -> list[Audit]:
        return list(map(_audit, self._journal.rows("SELECT * FROM audits WHERE lot = ?", lot)))

    def plan(self, lot: int | None = None) -> list[Plan]:
        """For each class bin with trays since its last passed audit."""
        found = self._lots.get(lot)
        settings, plans = self._recipes.settings(found.breed), []
        for bin_name, trays in self._waiting(found.id).items():
            counts = [tray.count for tray in trays]
            cocoons, (cut, most_wrong) = sum(counts), advised_sample(settings)
            if cut >= cocoons:
                cut, most_wrong = cocoons, int(cocoons * (1 - settings.pass_mark) + 1e-9)
            # Seeded, so that the plan stays the same each time it is shown.
            shares = np.random.default_rng(trays[0].id).multivariate_hypergeometric(counts, cut)
            draw = {tray.id: int(share) for tray, share in zip(trays, shares, strict=True)}
            fewest = min(cut, fewest_to_cut(0, settings))
            plans.append(Plan(bin_name, cocoons, cut, most_wrong, fewest, draw))
        return plans

    def record(
        self,
        bin_name: str,
        cut: int,
        wrong: int,
        *,
        lot: int | None = None,
        trays: Sequence[int] = (),
        operator: str = "",
    ) -> Audit:
        """`trays` are those sampled (a plan's `draw`); by default, all that await an audit."""
        bin_name = bin_code(bin_name)
        with self._journal.change():
            found = self._lots.get(lot)
            sampled = self._sampled(found.id, bin_name, trays)
            cocoons = sum(tray.count for tray in sampled)
            _check_counts(cut, wrong, min(cocoons, MAX_CUT))
            settings = self._recipes.settings(found.breed)
            bound, outcome = judge(wrong, cut, cocoons, settings)
            self._journal.insert(
                "audits",
                at=self._journal.today(),
                trays=json.dumps([tray.id for tray in sampled]),
                lot=found.id,
                bin=bin_name,
                operator=operator,
                cocoons=cocoons,
                cut=cut,
                wrong=wrong,
                bound=bound,
                outcome=outcome,
                **settings.model_dump(include={"confidence", "pass_mark"}),
            )
            if outcome == "failed":
                self._trays.hold((tray.id for tray in sampled), "audit_failed")
            if outcome == "passed":
                for tray in sampled:
                    self._journal.update("trays", tray.id, audited=tray.count, hold=None)
            return self.of(found.id)[-1]

    def _waiting(self, lot: int) -> dict[str, list[Tray]]:
        """Trays that failed are not among them: no auditing until one passes by luck."""
        waiting: dict[str, list[Tray]] = {}
        for tray in self._trays.of(lot):
            if tray.awaits_audit and tray.hold != "audit_failed":
                waiting.setdefault(tray.bin, []).append(tray)
        return dict(sorted(waiting.items()))

    def _sampled(self, lot: int, bin_name: str, chosen: Sequence[int]) -> list[Tray]:
        waiting = self._waiting(lot).get(bin_name, [])
        trays = [tray for tray in waiting if not chosen or tray.id in chosen]
        if not trays or len(trays) < len(set(chosen)):
            raise InputError(
                "No such trays of bin {bin} await an audit. Look at the audit plan.", bin=bin_name
            )
        return trays


def _check_counts(cut: int, wrong: int, most: int) -> None:
    if not (0 < cut <= most and 0 <= wrong <= cut):
        raise InputError(
            "{wrong} wrong of {cut} cut cannot be right. "
            "Cut 1 to {most}, and count the wrong among those.",
            wrong=wrong,
            cut=cut,
            most=most,
        )


def _audit(row: Any) -> Audit:
    return Audit(**{**row, "trays": json.loads(row["trays"])})
