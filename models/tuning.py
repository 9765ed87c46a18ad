"""Choosing preprocessing, the number of bands and C by cross-validation."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from scipy.special import expit

from models.parts import Floats, Indices
from models.preprocessing import Preprocessing
from models.selection.least_squares import LeastSquares
from models.selection.swap import least_gain
from models.svm import Standardiser, fit_whitened_svm

COUNTS = (1, 2, 3, 5, 7, 10, 14, 20, 28, 40)
COSTS = (0.1, 1.0, 10.0, 100.0)
RIDGES = (1e-6, 1e-4, 1e-2)
MAX_CANDIDATES = 600
"""Tuning looks at an even sample of this many features."""
DERIVATIVE_REACH = 0.012
"""Each side of the derivative's window, as a share of the axis: 10 nm on the NIRQuest512."""


class Settings(NamedTuple):
    preprocessing: Preprocessing
    count: int
    ridge: float
    cost: float


def preprocessings(values: Floats, whole_spectrum: bool = True) -> list[Preprocessing]:
    """Those that suit the data. LEDs cannot give what needs the `whole_spectrum`."""
    level, pixels = float(np.median(values)), values.shape[1]
    positive = level > 0 and np.mean(values > 0) > 0.9
    floors = [None, float(f"{level / 1000:.2g}")] if positive else [None]
    plain = [Preprocessing(absorbance_floor=floor) for floor in floors]
    if not whole_spectrum or pixels < 20:
        return plain
    reach = max(round(DERIVATIVE_REACH * pixels), 1)
    further = {"snv": True}, {"derivative": reach}
    return plain + [step.model_copy(update=more) for more in further for step in plain]


class _Path:
    """Out-of-fold scores of a quick least-squares selection, for each number of bands."""

    def __init__(
        self, features: Floats, signs: Floats, folds: Indices, ridge: float, counts: Sequence[int]
    ) -> None:
        self.features, self.signs, self.folds, self.ridge = features, signs, folds, ridge
        self._chosen: dict[tuple[int, int], Indices] = {}
        scores = np.empty((len(counts), len(signs)))
        for fold in np.unique(folds):
            held = folds == fold
            squares = LeastSquares(features[~held], signs[~held], ridge)
            chosen = np.empty(0, np.intp)
            for row, count in enumerate(counts):
                chosen = squares.swap(squares.grow(chosen, count), WORTH * least_gain(len(signs)))
                self._chosen[fold, count] = chosen
                scores[row, held] = squares.plane(chosen).scores(features[:, chosen][held])
        self.losses = [row_losses(row, signs) for row in scores]
        self.least = min(losses.mean() for losses in self.losses)

    def svm_losses(self, count: int, cost: float) -> Floats:
        scores = np.empty(len(self.signs))
        for fold in np.unique(self.folds):
            held, bands = self.folds == fold, self.features[:, self._chosen[fold, count]]
            plane = fit_whitened_svm(bands[~held], self.signs[~held], cost, self.ridge)
            scores[held] = plane.scores(bands[held])
        return row_losses(scores, self.signs)

    def all_band_losses(self) -> Floats:
        """Ridge regression on every feature, at its best ridge."""
        ridges = (1e-5, 1e-3, 1e-1)
        scores = np.empty((len(ridges), len(self.signs)))
        for fold in np.unique(self.folds):
            held = self.folds == fold
            centred, signs = self.features - self.features[~held].mean(axis=0), self.signs[~held]
            gram, pulls = centred[~held].T @ centred[~held], signs @ centred[~held]
            for row, ridge in enumerate(ridges):
                factor = cho_factor(gram + ridge * len(signs) * np.eye(len(gram)))
                scores[row, held] = centred[held] @ cho_solve(factor, pulls) + signs.mean()
        return min((row_losses(row, self.signs) for row in scores), key=np.mean)


WORTH = 3


def tune(
    candidates: Sequence[Preprocessing],
    features_after: Callable[[Preprocessing], Floats],
    signs: Floats,
    folds: Indices,
    count: int | None,
) -> Settings:
    """Without a `count`, take the fewest bands that are not measurably worse than all."""

    def path(step: Preprocessing, ridge: float) -> _Path:
        features = features_after(step)
        features = features[:, :: -(-features.shape[1] // MAX_CANDIDATES)]
        sizes = [min(size, features.shape[1]) for size in counts]
        return _Path(Standardiser(features)(features), signs, folds, ridge, sizes)

    counts = [count] if count else [size for size in COUNTS if size <= max(len(signs) / 5, 1)]
    paths = {step: path(step, RIDGES[0]) for step in candidates}
    step = min(paths, key=lambda step: paths[step].least)
    best = min([paths[step], *(path(step, ridge) for ridge in RIDGES[1:])], key=lambda p: p.least)
    if not count:
        count = counts[_first_as_good(best.losses, best.all_band_losses())]
    size = min(count, best.features.shape[1])
    cost = COSTS[_first_as_good([best.svm_losses(size, cost) for cost in COSTS])]
    return Settings(step, count, best.ridge, cost)


def _first_as_good(losses: Sequence[Floats], rival: Floats | None = None) -> int:
    """The first within one standard error of the best, which may be the rival; else the best."""
    best = min(losses if rival is None else [*losses, rival], key=np.mean)
    for index, gaps in enumerate(row - best for row in losses):
        if gaps.mean() <= gaps.std() / np.sqrt(len(gaps)):
            return index
    return int(np.argmin([row.mean() for row in losses]))


def row_losses(scores: Floats, signs: Floats) -> Floats:
    """A smooth error for each row, which ranks near-perfect models better than a count can.

    It is the squared error of a probability, on the scale that suits these scores best.
    """
    margins = signs * scores / (scores.std() + 1e-300)
    return np.asarray(min((expit(-s * margins) ** 2 for s in SLOPES), key=np.mean))


SLOPES = (0.5, 1, 2, 3, 4.5)
