"""The MATLAB files of the xlsa17 zero-shot benchmarks: AWA2, CUB and SUN."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.io import loadmat

from models.analysis.layers import Array
from models.errors import InputError


class Splits(NamedTuple):
    """Row numbers in the features file, from 1."""

    train: Array
    test_seen: Array
    test_unseen: Array


def is_mat(path: Path) -> bool:
    return path.suffix.lower() == ".mat"


def features(path: Path) -> pd.DataFrame:
    """A file like res101.mat. The `label` column holds class numbers, from 1."""
    values, labels = _variables(path, "features", "labels")
    if values.shape[1] != labels.size:
        raise InputError("{path} needs one label for each column of `features`.", path=path)
    names = [f"v{number + 1}" for number in range(len(values))]
    table = pd.DataFrame(values.T, np.arange(labels.size) + 1, names, copy=False)
    return table.assign(label=labels.ravel().astype(int))


def attributes(path: Path) -> dict[str, Array]:
    """A file like att_splits.mat. The classes come in the order of their numbers."""
    vectors, names = _variables(path, "att", "allclasses_names")
    if vectors.shape[1] != names.size:
        raise InputError("{path} needs one class name for each column of `att`.", path=path)
    texts = (str(np.ravel(name)[0]).strip() for name in names.ravel())
    return dict(zip(texts, vectors.T, strict=True))


def splits(path: Path, rows: int) -> Splits:
    parts = _variables(path, "trainval_loc", "test_seen_loc", "test_unseen_loc")
    found = Splits(*(part.ravel().astype(int) for part in parts))
    if not np.isin(np.concatenate(found), np.arange(rows) + 1).all():
        raise InputError(
            "{path} lists rows beyond the {rows} that have features. "
            "Use the two files of the same benchmark.",
            path=path,
            rows=rows,
        )
    return found


def _variables(path: Path, *names: str) -> list[Any]:
    with path.open("rb") as file:
        try:
            found = loadmat(file, variable_names=names)
        except Exception as error:  # SciPy raises many kinds for a damaged file
            raise InputError(
                "{path} cannot be read ({detail}). Save it again with MATLAB's -v7 option.",
                path=path,
                detail=error,
            ) from error
    if missing := [name for name in names if name not in found]:
        raise InputError(
            "{path} has no variable `{name}`. Give the features file (res101.mat) as TABLE "
            "and att_splits.mat as --attributes.",
            path=path,
            name=missing[0],
        )
    return [found[name] for name in names]
