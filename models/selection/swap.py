"""The default selector: BRS-SVM, then a swap search."""

import numpy as np

from models.parts import Floats, Indices
from models.selection.base import Selector
from models.selection.brs import BRSSVM
from models.selection.least_squares import LeastSquares
from models.svm import Plane, fit_whitened_svm

RANDOM_BANDS = 300
"""Random starts are as many as hold this many bands: few bands have many local optima."""
FINALISTS = 5
SWAPS_TRIED = 6


def least_gain(rows: int) -> float:
    """The share of the loss that a swap must save. One noise feature saves this on average."""
    return 1 / rows


class BRSSwap(Selector):
    """Swaps one band for another while that lowers the loss of `models.svm.fit_whitened_svm`.

    It starts from the choice of BRS-SVM and from random ones. Least squares takes each start most
    of the way, and the SVM itself finishes the best few.
    """

    def __init__(
        self,
        n_features: int = 5,
        *,
        C: float = 1.0,
        ridge: float = 1e-6,
        random_state: int | np.random.RandomState | None = None,
    ) -> None:
        self.n_features = n_features
        self.C = C
        self.ridge = ridge
        self.random_state = random_state

    def _select(self, features: Floats, signs: Floats, rng: np.random.Generator) -> Indices:
        count, columns = self.n_features, features.shape[1]
        starts = [BRSSVM(count)._select(features, signs, rng)]
        starts += [rng.choice(columns, count, replace=False) for _ in range(RANDOM_BANDS // count)]
        squares = LeastSquares(features, signs, self.ridge)
        ends = np.unique([np.sort(squares.swap(s, least_gain(len(signs)))) for s in starts], axis=0)
        finalists = sorted(ends, key=lambda chosen: squares.plane(chosen).loss)[:FINALISTS]
        finished = [self._finish(features, signs, chosen) for chosen in finalists]
        return min(finished, key=lambda found: found[1].loss)[0]

    def _finish(self, features: Floats, signs: Floats, chosen: Indices) -> tuple[Indices, Plane]:
        plane = fit_whitened_svm(features[:, chosen], signs, self.C, self.ridge)
        while better := self._better(features, signs, chosen, plane):
            chosen, plane = better
        return chosen, plane

    def _better(
        self, features: Floats, signs: Floats, chosen: Indices, plane: Plane
    ) -> tuple[Indices, Plane] | None:
        """Least squares on the SVM's active rows proposes swaps, and the SVM checks them."""
        near = (signs * plane.scores(features[:, chosen]) < 1).astype(np.float64)
        gains, _ = LeastSquares(features, signs, self.ridge, near, self.C).swap_gains(chosen)
        for leaving in np.argsort(-gains.max(axis=1))[:SWAPS_TRIED]:
            trial = chosen.copy()
            trial[leaving] = gains[leaving].argmax()
            fitted = fit_whitened_svm(features[:, trial], signs, self.C, self.ridge)
            if fitted.loss < (1 - least_gain(len(signs))) * plane.loss:
                return trial, fitted
        return None
