"""The test that sends dead, double and foreign cocoons to recheck."""

from typing import Self

import numpy as np
from pydantic import PositiveFloat, model_validator

from models.axis import Band, band_means
from models.parts import Array, Flags, Floats, Part

MAX_ODDNESS = 1e6
"""Given to a spectrum that is dark or not finite."""
DARK = 0.02
"""A spectrum with less than this share of the usual light is dark."""


class OutlierTest(Part):
    """A Mahalanobis distance over coarse segments of the whole spectrum."""

    segments: tuple[Band, ...]
    knee: PositiveFloat
    """Segments are compared as asinh(mean / knee): by ratio if bright, by difference if dim."""
    centre: Array
    covariance: Array
    """With a floor well above detector noise, so that one scan is as odd as four."""
    limit: PositiveFloat
    """The distance at which oddness is 1."""

    @model_validator(mode="after")
    def _shapes_agree(self) -> Self:
        size = len(self.segments)
        if self.centre.shape != (size,) or self.covariance.shape != (size, size):
            raise ValueError("centre and covariance should match the segments")
        np.linalg.cholesky(self.covariance)
        return self

    @property
    def usual(self) -> Floats:
        """The usual mean of each segment, in the units taught."""
        return self.knee * np.sinh(self.centre)


class Oddness:
    """An outlier test on an axis, using the segments that the axis covers."""

    def __init__(self, test: OutlierTest, wavelengths: Floats, covered: Flags | None = None):
        means = band_means(test.segments, wavelengths)
        seen = np.full(len(means), True) if covered is None else ~means[:, ~covered].any(axis=1)
        root = np.linalg.cholesky(test.covariance[np.ix_(seen, seen)])
        self.seen = seen
        self._means = np.ascontiguousarray(means[seen].T / test.knee)
        self._centre = test.centre[seen]
        self._whiten = np.ascontiguousarray(np.linalg.inv(root).T / test.limit)
        self._dark = DARK**2 * (self._centre @ self._centre)

    def __call__(self, values: Floats) -> Floats:
        levels = np.arcsinh(values @ self._means)
        offsets = (levels - self._centre) @ self._whiten
        oddness = np.fmin(np.sqrt(np.vecdot(offsets, offsets)), MAX_ODDNESS)
        return np.where(np.vecdot(levels, levels) > self._dark, oddness, MAX_ODDNESS)
