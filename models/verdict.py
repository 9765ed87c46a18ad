"""What a model says of one spectrum."""

from typing import Literal, NamedTuple

RECHECK = "recheck"


class Verdict(NamedTuple):
    label: str
    """The best guess: one of the model's two classes."""
    score: float
    """Negative for the model's first class, positive for its second."""
    oddness: float
    """Distance from the taught cocoons; above 1 the spectrum is an outlier."""
    bin: str
    """A class name, or `RECHECK`."""
    reason: Literal["sure", "doubtful", "outlier"]
