"""Plots in one style, drawn without a display.

with drawing() as figure:
    figure.subplots().plot(x, y)
    block = picture(figure, "Caption")
"""

import base64
import io
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib
from cycler import cycler
from matplotlib.figure import Figure

from sorter.reports.page import Picture

COLOURS = ["#c8452f", "#1f6fb2", "#2f8f5b", "#d98e04", "#7a52a8", "#2aa5b0", "#8a6240", "#52606d"]
"""The first two stand for a model's classes."""
GREY = "#9aa5b1"

_STYLE: Any = {
    "svg.fonttype": "none",  # the browser sets the text, so Chinese needs no font here
    "svg.hashsalt": "",
    "text.parse_math": False,  # a $ in a user's name is a $
    "font.size": 9.5,
    "axes.prop_cycle": cycler(color=COLOURS),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": GREY,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "#eceff2",
    "legend.frameon": False,
}
_STYLE_LOCK = threading.RLock()  # matplotlib's style is global


@contextmanager
def drawing(height: float = 3.2, width: float = 9) -> Iterator[Figure]:
    """A figure, sized in inches. Call `picture` before the block ends."""
    with _STYLE_LOCK, matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        yield Figure(figsize=(width, height), layout="constrained")


def picture(figure: Figure, caption: str = "") -> Picture:
    svg = io.BytesIO()
    figure.savefig(svg, format="svg", dpi=150, metadata={"Date": None, "Creator": None})
    return Picture(base64.b64encode(svg.getvalue()).decode(), caption)
