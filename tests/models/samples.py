"""Small spectra that train in a second."""

from functools import cache

import numpy as np
import pandas as pd

from models.spectra import Spectra
from models.training import train

AXIS = np.linspace(900, 1290, 40)
TELLING = (7, 22)


def planted(count, seed=0, gap=3.5, batches=None):
    """Only the `TELLING` pixels know the class, each by `gap` times the noise."""
    rng = np.random.default_rng(seed)
    second = np.arange(count) % 2 == 1
    values = (0.3 + 0.1 * np.sin(AXIS / 60)) * rng.normal(1, 0.05, (count, 1))
    values += rng.normal(0, 0.002, values.shape)
    values[:, TELLING] += np.outer(second - 0.5, [0.002 * gap, -0.002 * gap])
    return Spectra(AXIS, values, np.where(second, "male", "female"), batches)


@cache
def training():
    return train(planted(200), bands=2)


def as_table(spectra):
    table = pd.DataFrame(spectra.values, columns=[f"{nm:g}" for nm in spectra.wavelengths])
    if spectra.batches is not None:
        table.insert(0, "batch", spectra.batches)
    table.insert(0, "label", spectra.labels)
    return table
