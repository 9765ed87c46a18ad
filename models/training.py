"""Training: labelled spectra in, a model and honest figures for it out."""

from dataclasses import dataclass

import numpy as np
from joblib import Parallel, delayed
from threadpoolctl import threadpool_limits
from tqdm import tqdm

from models.errors import InputError
from models.features import Kind
from models.folds import assign_folds, batch_folds
from models.held_out import Trial, cross_validated_figures
from models.model import Model, Origin
from models.outlier_fit import fit_outlier_test
from models.outliers import Oddness, OutlierTest
from models.parts import Flags, Indices
from models.purity import set_thresholds
from models.rule import Method, Rule, fit_rule
from models.selection import DEFAULT_SELECTOR
from models.spectra import Spectra
from models.summary import summarise
from models.teaching_set import teaching_set


@dataclass(frozen=True, eq=False)
class Training:
    """A model, and what its report needs."""

    model: Model
    spectra: Spectra
    """Those that were used: labelled, distinct, and cut to the range."""
    trial: Trial
    by_batch: bool
    """Whether whole batches were held out."""
    purity_asked: float


class NoBetterThanChance(InputError):
    """It carries the training, so that a report can still show why."""

    def __init__(self, training: Training) -> None:
        super().__init__(
            "Held-out accuracy is {accuracy:.0%}, no better than guessing, so no model was made. "
            "Check that the labels belong to these spectra, and that batches were measured alike.",
            accuracy=training.model.held_out.accuracy,
        )
        self.training = training


def train(
    spectra: Spectra,
    *,
    bands: int | None = None,
    kind: Kind = "single",
    span: tuple[float, float] | None = None,
    selector: str = DEFAULT_SELECTOR,
    purity: float = 0.99,
    seed: int = 0,
    progress: bool = False,
    whole_spectrum: bool = True,
) -> Training:
    """Every choice is made afresh in each fold, so no figure comes from a row that shaped it.

    The folds go through joblib: wrap the call in `joblib.parallel_config` to spread them.
    """
    spectra, classes, second = teaching_set(spectra.within(*span) if span else spectra)
    method = Method(bands, kind, selector, seed, whole_spectrum)
    folds = assign_folds(second, spectra.batches, seed)
    taught = [folds != fold for fold in range(folds.max() + 1)] + [np.full(len(folds), True)]
    jobs = Parallel(return_as="generator")(
        delayed(_fit)(spectra, second, rows, method) for rows in taught
    )
    *fitted, (rule, test) = tqdm(jobs, "Training", len(taught), leave=False, disable=not progress)
    trial = _try(fitted, folds, spectra, second)
    thresholds = set_thresholds(*trial.sound, purity)
    sound = Oddness(test, spectra.wavelengths)(spectra.values) <= 1
    model = Model(
        classes=classes,
        simulated=spectra.simulated,
        acquisition=spectra.acquisition,
        origin=Origin(source=spectra.source, method=selector, kind=kind, cost=rule.cost, seed=seed),
        purity=thresholds.purity,
        thresholds=thresholds[:2],
        held_out=cross_validated_figures(trial, purity),
        preprocessing=rule.preprocessing,
        bands=rule.bands,
        weights=rule.weights,
        intercept=rule.intercept,
        wavelengths=spectra.wavelengths,
        outliers=test,
        summary=summarise(rule.preprocessing(spectra.values[sound]), second[sound]),
    )
    by_batch = batch_folds(second, spectra.batches) is not None
    training = Training(model, spectra, trial, by_batch, purity)
    if not trial.beats_chance:
        raise NoBetterThanChance(training)
    return training


def _fit(spectra: Spectra, second: Flags, rows: Flags, method: Method) -> tuple[Rule, OutlierTest]:
    """The outlier test comes first, so that dead and double cocoons do not bend the rule."""
    axis = spectra.wavelengths
    with threadpool_limits(1):  # quicker on matrices so small, and the same on any core count
        test = fit_outlier_test(axis, spectra.values[rows], second[rows])
        rows = rows & (Oddness(test, axis)(spectra.values) <= 1)
        sound = spectra.take(rows)
        return fit_rule(axis, sound.values, second[rows], sound.batches, method), test


def _try(
    fitted: list[tuple[Rule, OutlierTest]], folds: Indices, spectra: Spectra, second: Flags
) -> Trial:
    scores, outlier = np.empty(len(folds)), np.empty(len(folds), bool)
    for fold, (rule, test) in enumerate(fitted):
        held = folds == fold
        scores[held] = rule.scores(spectra.wavelengths, spectra.values[held])
        outlier[held] = Oddness(test, spectra.wavelengths)(spectra.values[held]) > 1
    return Trial(scores, outlier, second)
