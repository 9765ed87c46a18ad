"""What is done to a spectrum before its bands are read."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from pydantic import Field, PositiveFloat

from models.parts import Floats, Indices, Part


class Preprocessing(Part):
    """Absorbance, then SNV, then a derivative; each may be left out."""

    absorbance_floor: PositiveFloat | None = None
    """If set, take -log10 of the transmittance, clipped from below at this."""
    snv: bool = False
    """Standard normal variate: give each spectrum mean 0 and standard deviation 1."""
    derivative: int = Field(default=0, ge=0, le=500)
    """Pixels on each side of a Savitzky-Golay first derivative; 0 for none."""

    @property
    def name(self) -> str:
        steps = {
            "absorbance": self.absorbance_floor,
            "SNV": self.snv,
            "derivative": self.derivative,
        }
        return " + ".join(step for step, used in steps.items() if used) or "none"

    def __call__(self, values: Floats) -> Floats:
        """Preprocess one spectrum, or a spectrum a row."""
        values = self.scaled(values)
        if not self.derivative:
            return values
        offsets, kernel = self._slope()
        padded = np.pad(values, [(0, 0)] * (values.ndim - 1) + [(self.derivative,) * 2], "edge")
        windows = sliding_window_view(padded, len(offsets), axis=-1)
        return np.asarray(np.einsum("...i,i", windows, kernel))

    def scaled(self, values: Floats) -> Floats:
        """The steps before the derivative."""
        if self.absorbance_floor:
            values = -np.log10(np.maximum(values, self.absorbance_floor))
        if self.snv:
            pixels = values.shape[-1]
            values = values - values.sum(axis=-1, keepdims=True) / pixels
            values /= np.sqrt(np.vecdot(values, values) / pixels + 1e-300)[..., None]
        return values

    def fold_derivative(self, weights: Floats) -> Floats:
        """Weights on `scaled` that give what these give on the preprocessed spectrum."""
        if not self.derivative:
            return weights
        offsets, kernel = self._slope()
        neighbours = np.clip(np.arange(len(weights))[:, None] + offsets, 0, len(weights) - 1)
        folded = np.bincount(neighbours.ravel(), np.outer(weights, kernel).ravel(), len(weights))
        return folded.astype(np.float64)

    def _slope(self) -> tuple[Indices, Floats]:
        offsets = np.arange(-self.derivative, self.derivative + 1)
        return offsets, offsets / float(offsets @ offsets)
