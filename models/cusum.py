"""Page's cumulative sums: the quickest way to see that a stream has passed a limit."""

import math

EVIDENCE = 14.0
"""The log likelihood ratio that trips a sum. A stream right at its limit takes, on average, at
least e to this power (1.2 million) values to get there."""


class Cusum:
    """Watches the mean of a stream for a slight rise and for a gross one.

    Each is a pair (slope, drag): a value x adds `slope * x - drag` to the evidence for that rise.
    """

    def __init__(self, slight: tuple[float, float], gross: tuple[float, float]) -> None:
        self._tests = (*slight, *gross)
        self._slight = self._gross = 0.0

    @classmethod
    def of_share(cls, limit: float) -> "Cusum":
        """For yes-or-no values, of which up to `limit` may be yes."""
        slight, gross = ((math.log(odds), math.log1p(limit * (odds - 1))) for odds in (2, 20))
        return cls(slight, gross)

    @classmethod
    def of_mean(cls, limit: float, sd: float) -> "Cusum":
        """For normal values, whose mean may be up to `limit`."""
        slight, gross = ((rise / sd, rise * (limit / sd + rise / 2)) for rise in (0.25, 1.5))
        return cls(slight, gross)

    def trips(self, value: float) -> bool:
        slope, drag, gross_slope, gross_drag = self._tests
        slight = self._slight + slope * value - drag
        gross = self._gross + gross_slope * value - gross_drag
        self._slight = slight if slight > 0 else 0.0
        self._gross = gross if gross > 0 else 0.0
        return slight > EVIDENCE or gross > EVIDENCE
