"""Finds a stretch of labels that fits the spectra better one place along."""

from typing import NamedTuple

import numpy as np

from models.parts import Flags, Floats

FEWEST = 30
WINDOW = 1000
"""Longer runs are searched in parts, so that time and memory grow only in proportion."""
EVIDENCE = 12.0
"""The gain in log likelihood that counts as a slip."""
LEAST_FIT = 0.25
"""The share of the labels' variance that the spectra must then explain."""
LEAST_CHANGED = 3


class Stretch(NamedTuple):
    """Each place from `start` up to `stop` should have the label that is `step` places earlier."""

    start: int
    stop: int
    step: int
    evidence: float


def find_slip(spectra: Floats, signs: Floats) -> Stretch | None:
    """`signs` is -1, 1 or 0 (no label) for each place; an unmeasured place has a row of NaN."""
    found = []
    for part in np.array_split(np.arange(len(signs)), len(signs) // WINDOW + 1):
        measured = np.isfinite(spectra[part, 0])
        if np.count_nonzero(signs[part][measured]) < FEWEST:
            continue
        basis = _basis(spectra[part], measured)
        for step in (1, -1):
            moved = np.pad(signs, 1)[part + 1 - step]
            if best := _best_stretch(basis, signs[part] * measured, moved * measured):
                start, stop, evidence = best
                found.append(Stretch(int(part[0]) + start, int(part[0]) + stop, step, evidence))
    return max(found, key=lambda stretch: stretch.evidence, default=None)


def _basis(spectra: Floats, measured: Flags) -> Floats:
    """Orthonormal principal components: a regression on them fits `|basis.T @ labels|²`."""
    kept = spectra[measured]
    absorbance = np.log(kept.clip(max(np.median(kept), 1e-9) / 100))
    coarse = np.add.reduceat(absorbance, np.arange(0, kept.shape[1], kept.shape[1] // 64 + 1), 1)
    components = np.linalg.svd(coarse - coarse.mean(axis=0), full_matrices=False).U
    components = components[:, : min(25, len(kept) // 5)]
    basis = np.zeros((len(spectra), components.shape[1]))
    basis[measured] = components
    return basis


def _best_stretch(basis: Floats, signs: Floats, moved: Floats) -> tuple[int, int, float] | None:
    """Tries every start and stop at once, from running sums."""

    def running(values: Floats) -> Floats:
        return np.cumsum(np.insert(values, 0, 0, axis=0), axis=0)

    def between(sums: Floats) -> Floats:
        return sums[None, :] - sums[:, None]

    as_typed, change = basis.T @ signs, running(basis * (moved - signs)[:, None])
    before, after = as_typed - change, change
    explained = np.vecdot(before, before)[:, None] + 2 * before @ after.T + np.vecdot(after, after)
    count = np.count_nonzero(signs)
    # Any labels at all are fitted by about one unit for each component.
    fit = (explained - basis.shape[1]) / (count + between(running(moved**2 - signs**2))).clip(1)
    fit_as_typed = fit[0, 0]
    fit[between(running((-moved * signs).clip(0))) < LEAST_CHANGED] = 0
    start, stop = map(int, np.unravel_index(fit.argmax(), fit.shape))
    evidence = count / 2 * np.log((1 - fit_as_typed) / (1 - fit[start, stop]))
    if evidence < EVIDENCE or fit[start, stop] < LEAST_FIT:
        return None
    return start, stop, float(evidence)
