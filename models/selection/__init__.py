"""Band selectors, as scikit-learn estimators."""

from collections.abc import Callable

from models.errors import InputError
from models.selection.base import Selector
from models.selection.brs import BRSSVM
from models.selection.rivals import GA, MBR, RFESVM, SPA
from models.selection.swap import BRSSwap

__all__ = ["BRSSVM", "GA", "MBR", "RFESVM", "SPA", "BRSSwap", "Selector", "named_selector"]

DEFAULT_SELECTOR = "brs-swap"
SELECTORS: dict[str, Callable[[int, int], Selector]] = {
    DEFAULT_SELECTOR: lambda count, seed: BRSSwap(count, random_state=seed),
    "brs-svm": lambda count, seed: BRSSVM(count, random_state=seed),
    "mbr-svm": lambda count, seed: MBR(count, model="svm"),
    "mbr-lr": lambda count, seed: MBR(count, model="lr"),
    "rfe-svm": lambda count, seed: RFESVM(count),
    "spa": lambda count, seed: SPA(count),
    "ga": lambda count, seed: GA(count, random_state=seed),
}


def named_selector(name: str, count: int, seed: int) -> Selector:
    if name.lower() not in SELECTORS:
        raise InputError(
            "There is no selector {name}. Choose from: {names}.",
            name=name,
            names=", ".join(SELECTORS),
        )
    return SELECTORS[name.lower()](count, seed)
