"""Updating a model from a small labelled sample of a new season, breed or spectrometer."""

from dataclasses import replace

import numpy as np
from threadpoolctl import threadpool_limits

from models.axis import Resampler
from models.errors import InputError
from models.folds import assign_folds, batch_folds
from models.held_out import cross_validated_figures
from models.model import Model, Origin
from models.outlier_fit import fit_outlier_test
from models.outliers import Oddness, OutlierTest
from models.parts import Flags
from models.purity import set_thresholds
from models.rule import Rule
from models.spectra import Spectra
from models.teaching_set import teaching_set
from models.training import NoBetterThanChance, Training, _try
from models.transfer import Transfer

LEAST_COVERED = 0.5
"""The share of the model's wavelengths that a sample must reach."""
LEAST_AGREEMENT = 0.25
"""A real shift can leave the model no better than chance, but not this much worse."""


def update(model: Model, sample: Spectra, *, purity: float = 0.99, seed: int = 0) -> Training:
    """Thresholds, outlier limits and held-out figures come from the sample alone."""
    sample, classes, second = teaching_set(sample)
    _check_classes(model, classes)
    transfer = Transfer(model, _covered(model, sample))
    axis = transfer.axis
    values = Resampler(sample.wavelengths, axis)(sample.values)
    sample = replace(sample, wavelengths=axis, values=values)
    preprocessed = model.preprocessing(values)

    def fit(rows: Flags) -> tuple[Rule, OutlierTest]:
        test = fit_outlier_test(axis, values[rows], second[rows])
        rows = rows & (Oddness(test, axis)(values) <= 1)
        return transfer.fit(preprocessed[rows], second[rows], seed), test

    folds = assign_folds(second, sample.batches, seed)
    with threadpool_limits(1):
        trial = _try([fit(folds != fold) for fold in np.unique(folds)], folds, sample, second)
        rule, test = fit(np.full(len(second), True))
    sound = Oddness(test, axis)(values) <= 1
    _check_not_swapped(transfer.agreement(preprocessed[sound], second[sound]))
    thresholds = set_thresholds(*trial.sound, purity)
    kind = model.origin.kind if rule.bands == model.bands else "area"
    updated = Model(
        classes=classes,
        simulated=model.simulated or sample.simulated,
        acquisition=sample.acquisition,
        origin=Origin(source=sample.source, method="update", kind=kind, seed=seed, parent=model.id),
        purity=thresholds.purity,
        thresholds=thresholds[:2],
        held_out=cross_validated_figures(trial, purity),
        preprocessing=rule.preprocessing,
        bands=rule.bands,
        weights=rule.weights,
        intercept=rule.intercept,
        wavelengths=axis,
        outliers=test,
        summary=transfer.summary(preprocessed[sound], second[sound]),
    )
    by_batch = batch_folds(second, sample.batches) is not None
    training = Training(updated, sample, trial, by_batch, purity)
    if not trial.beats_chance:
        raise NoBetterThanChance(training)
    return training


def _check_classes(model: Model, classes: tuple[str, str]) -> None:
    if classes != model.classes:
        raise InputError(
            "The sample is labelled {found}, and the model sorts {known}. "
            "Correct the labels, or train a new model.",
            found=", ".join(classes),
            known=", ".join(model.classes),
        )


def _covered(model: Model, sample: Spectra) -> Flags:
    covered = Resampler(sample.wavelengths, model.wavelengths).covered
    if covered.mean() < LEAST_COVERED:
        raise InputError(
            "The sample runs from {first:.0f} to {last:.0f} nm and covers less than half of the "
            "model's {low:.0f} to {high:.0f} nm. Train a new model on this range.",
            first=sample.wavelengths[0],
            last=sample.wavelengths[-1],
            low=model.wavelengths[0],
            high=model.wavelengths[-1],
        )
    return covered


def _check_not_swapped(agreement: float) -> None:
    """Swapped labels would give fine held-out figures, and fill each bin with the wrong class."""
    if agreement < LEAST_AGREEMENT:
        raise InputError(
            "The sample's two classes look like each other's in the model. Check that the labels "
            "are not swapped and the units are right; if they are sound, train a new model."
        )
