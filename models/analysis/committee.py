"""The default first classifier. A forest finds thresholds, a network finds slanted boundaries."""

from collections.abc import Callable

import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import f1_score

from models.analysis.layers import Array

Labeller = Callable[[Array], Array]  # rows in, class probabilities out
FOLDS = 3
TREE_ROWS = 20_000
FOREST_SHARES = (0.5, 1.0, 0.0)


def committee(
    X: Array, y: Array, network: Callable[[Array, Array], Labeller], seed: int
) -> Labeller:
    """A forest, networks, or their mean: whichever labels held-out rows best.

    The rows come grouped by class and shuffled within it, so taking turns stratifies the folds.
    """
    forest = RandomForestClassifier(
        60,
        class_weight="balanced_subsample",
        min_samples_leaf=2,
        max_features=0.4,
        max_samples=TREE_ROWS if len(y) > TREE_ROWS else None,
        oob_score=True,
        random_state=seed,
    ).fit(X, y)
    turns = np.arange(len(y)) % FOLDS
    networks = [network(X[turns != fold], y[turns != fold]) for fold in range(FOLDS)]
    held_out = np.zeros_like(forest.oob_decision_function_)
    for fold, labeller in enumerate(networks):
        held_out[fold::FOLDS] = labeller(X[fold::FOLDS])

    def merit(share: float) -> float:
        chances = share * forest.oob_decision_function_ + (1 - share) * held_out
        return float(f1_score(y, chances.argmax(axis=1), average="macro"))

    share = max(FOREST_SHARES, key=merit)
    return lambda rows: (
        share * forest.predict_proba(rows)
        + (1 - share) * np.mean([labeller(rows) for labeller in networks], axis=0)
    )
