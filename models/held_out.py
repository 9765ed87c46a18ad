"""Counting how a model did on spectra that it had not seen."""

from typing import NamedTuple

import numpy as np
from scipy.stats import hypergeom

from models.model import HeldOut
from models.parts import Flags, Floats, Indices
from models.purity import exact_bound, set_thresholds

CHANCE = 0.001
"""A model is kept only if guessing would do as well less often than this."""


class Trial(NamedTuple):
    """For each spectrum, the verdict of a model that had not seen it."""

    scores: Floats
    outlier: Flags
    second: Flags
    """The truth: True for the second class."""

    def take(self, rows: Flags) -> "Trial":
        return Trial(self.scores[rows], self.outlier[rows], self.second[rows])

    @property
    def sound(self) -> tuple[Floats, Flags]:
        """Scores and truth without the outliers; with them, if they are most of a class."""
        kept = ~self.outlier
        if min(kept[self.second].mean(), kept[~self.second].mean()) < 0.5:
            return self.scores, self.second
        return self.scores[kept], self.second[kept]

    @property
    def beats_chance(self) -> bool:
        """Fisher's exact test of the best guesses against the truth."""
        scores, second = self.sound
        guess = scores > 0
        luck = hypergeom.sf((guess & second).sum() - 1, len(second), second.sum(), guess.sum())
        return bool(luck < CHANCE)


def cross_validated_figures(trial: Trial, purity: float) -> HeldOut:
    """Figures for `set_thresholds`, with each tenth binned by thresholds set on the rest."""
    tenths = np.empty(len(trial.scores), np.intp)
    tenths[np.argsort(trial.second, kind="stable")] = np.arange(len(tenths)) % 10
    limits = np.array([set_thresholds(*trial.take(tenths != t).sound, purity) for t in range(10)])
    return figures(trial, limits[tenths, 0], limits[tenths, 1])


def figures(trial: Trial, low: Floats | float, high: Floats | float) -> HeldOut:
    """Both classes must be present."""
    bins = bin_numbers(trial, low, high)
    scores, second = trial.sound
    truth, classes = trial.second, (0, 1)
    counts = [int((bins == side).sum()) for side in classes]
    right = [int(((bins == side) & (truth == side)).sum()) for side in classes]
    return HeldOut.model_validate(
        {
            "count": len(bins),
            "accuracy": np.mean((scores > 0) == second),
            "purity": [right[side] / counts[side] if counts[side] else None for side in classes],
            "purity_bound": list(map(exact_bound, right, counts)),
            "yields": [right[side] / np.sum(truth == side) for side in classes],
            "recheck_share": np.mean(bins < 0),
            "outlier_rate": np.mean(trial.outlier),
            "class_shares": [np.mean(second == side) for side in classes],
            "score_means": [scores[second == side].mean() for side in classes],
            "score_sds": [scores[second == side].std() for side in classes],
        }
    )


def bin_numbers(trial: Trial, low: Floats | float, high: Floats | float) -> Indices:
    """0 or 1 for a class bin, -1 for recheck."""
    return np.select([trial.outlier, trial.scores <= low, trial.scores >= high], [-1, 0, 1], -1)
