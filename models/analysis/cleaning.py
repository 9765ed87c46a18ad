"""Gaps, outliers and duplicates. Each is judged on training rows only."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted, validate_data

from models.analysis.layers import Array
from models.errors import InputError

MIN_CLASS_ROWS = 3
MAX_CLASSES = 1000
FAR = 2.0  # lengths of a column's 5-95% range, beyond that range
WILD = 6.0  # robust standard deviations of the held-out error


class GapFilling(BaseEstimator):  # type: ignore[misc]
    """An estimator that takes NaN for a missing value, and puts `fill_` in its place."""

    fill_: Array

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _training_rows(self, X: Any, y: Any, **checks: Any) -> tuple[Array, Array]:
        X, y = validate_data(self, X, y, dtype=np.float64, ensure_all_finite="allow-nan", **checks)
        return X, y

    def _new_rows(self, X: Any) -> Array:
        check_is_fitted(self)
        X = validate_data(self, X, reset=False, dtype=np.float64, ensure_all_finite="allow-nan")
        return self._filled(X)

    def _filled(self, X: Array) -> Array:
        gaps = np.isnan(X)
        return np.where(gaps, self.fill_, X) if gaps.any() else X


def require_rows(y: Array, most_classes: int = MAX_CLASSES) -> None:
    """Refuse labels that nothing can be learnt from."""
    names, counts = np.unique(y, return_counts=True)
    if len(names) < 2:
        raise InputError("No more than one class has rows to learn from. Bring at least two.")
    if len(names) > most_classes:
        raise InputError(
            "The target has {count} different values, and the limit is {limit} classes. Check "
            "--target, or use `sorter analyze weight` for a quantity.",
            count=len(names),
            limit=most_classes,
        )
    if counts.min() < MIN_CLASS_ROWS:
        raise InputError(
            "Class {name} has only {count} distinct rows, too few to learn. Bring at least "
            "{least}, merge it with another class, or delete its rows.",
            name=names[counts.argmin()],
            count=counts.min(),
            least=MIN_CLASS_ROWS,
        )


def medians(X: Array) -> Array:
    return np.array([np.median(known) for known in _known_values(X)])


def modes(X: Array) -> Array:
    """Each column's commonest value; of several, the middle one."""
    tallies = (np.unique(known, return_counts=True) for known in _known_values(X))
    commonest = (values[counts == counts.max()] for values, counts in tallies)
    return np.array([values[len(values) // 2] for values in commonest])


def _known_values(X: Array) -> Any:
    return (np.zeros(1) if np.isnan(column).all() else column[~np.isnan(column)] for column in X.T)


def first_of_each(X: Array, y: Array) -> Array:
    """Which rows repeat no earlier row."""
    return np.array(~pd.DataFrame(X).assign(target=y).duplicated())


def far_rows(X: Array) -> Array:
    """Rows with a value far out on both a plain and a logarithmic scale: a slip, not a tail."""
    unit = nonzero(np.median(np.abs(X), axis=0) / 10)
    far: Array = (_far(X) & _far(np.arcsinh(X / unit))).any(axis=1)
    return far if far.mean() <= 0.1 else np.zeros_like(far)


def _far(X: Array) -> Any:
    low, high = np.quantile(X, [0.05, 0.95], axis=0)
    return (high > low) & (np.maximum(low - X, X - high) > FAR * (high - low))


def outliers(misses: Array, far: Array) -> Array:
    """Rows that the others predict very badly, if they are far out or among the worst 2%."""
    worst = misses >= np.quantile(misses[~far], 0.98)
    return np.array((misses > WILD * 1.4826 * np.median(misses)) & (far | worst))


def nonzero(spread: Array) -> Array:
    """A spread that is safe to divide by: a constant column keeps its values."""
    return np.where(spread > 1e-12, spread, 1.0)
