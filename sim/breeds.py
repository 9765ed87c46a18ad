"""Invented silkworm breeds. None describes a real one."""

from typing import NamedTuple


class Breed(NamedTuple):
    """Means over both sexes on day 8 after mounting."""

    pupa_mass_g: float
    shell_mass_g: float
    water: float
    """Share of the pupa's mass."""
    fat: float
    """Share of the pupa's mass."""
    yolk: float
    """Egg protein above the default breed's, in units of the difference between the sexes."""
    sericin: float
    """Share of the shell's mass."""
    pigment: float
    """Colour of the shell, from 0 (white) to 1."""
    female_fat: float
    """A female's share of fat less a male's. Published measurements disagree on its sign."""


DEFAULT_BREED = "sim-white"
BREEDS = {
    "sim-white": Breed(1.055, 0.285, 0.770, 0.065, 0.00, 0.25, 0.00, -0.010),
    "sim-amber": Breed(0.930, 0.240, 0.760, 0.078, -0.60, 0.28, 0.60, -0.008),
    "sim-jade": Breed(1.150, 0.300, 0.780, 0.052, 0.40, 0.23, 0.35, -0.010),
    "sim-pearl": Breed(1.220, 0.345, 0.775, 0.056, 0.30, 0.21, 0.05, -0.012),
    "sim-gold": Breed(0.860, 0.210, 0.755, 0.074, -0.70, 0.30, 1.00, 0.004),
    "sim-rose": Breed(0.980, 0.300, 0.765, 0.084, -0.55, 0.24, 0.45, -0.006),
    "sim-ivory": Breed(1.180, 0.270, 0.785, 0.050, 0.50, 0.28, 0.15, -0.011),
    "sim-straw": Breed(0.900, 0.265, 0.772, 0.080, -0.65, 0.22, 0.80, -0.009),
    "sim-frost": Breed(0.950, 0.325, 0.752, 0.076, -0.45, 0.27, 0.00, 0.003),
    "sim-moss": Breed(1.200, 0.320, 0.768, 0.048, 0.35, 0.29, 0.70, -0.010),
}
