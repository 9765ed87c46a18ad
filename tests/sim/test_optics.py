import numpy as np
import pytest

from sim import optics
from sim.cocoons import Population


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def mean_counts(light, rng, scans=200, **settings):
    return np.mean([optics.expose(light, rng, **settings) for _ in range(scans)], axis=0)


def test_the_axis_spans_the_papers_range():
    assert optics.WAVELENGTHS[[0, -1]] == pytest.approx([900, 1699], abs=0.5)
    assert np.all(np.diff(optics.WAVELENGTHS) > 0)


def test_the_white_leaves_headroom_and_an_open_beam_saturates(rng):
    assert optics.expose(1.0, rng).max() / optics.SATURATION == pytest.approx(0.8, abs=0.02)
    assert np.all(optics.expose(optics.OPEN_BEAM, rng) == optics.SATURATION)


def test_the_dark_grows_with_temperature(rng):
    assert np.all(mean_counts(0.0, rng, temperature_c=20) > mean_counts(0.0, rng) + 500)


def test_the_signal_follows_the_integration_time(rng):
    full, half = (
        mean_counts(1.0, rng, integration_s=time) - mean_counts(0.0, rng, integration_s=time)
        for time in (0.2, 0.1)
    )
    assert half / full == pytest.approx(0.5, abs=1e-3)


def test_a_recorded_spectrum_passes_through_a_quiet_detector(rng):
    recorded = rng.uniform(0.1, 1.0, optics.PIXELS)
    dark, white, sample = (mean_counts(light, rng, 4, noisy=False) for light in (0, 1, recorded))
    error = (sample - dark) / (white - dark) - recorded
    assert error.std() < 1e-5
    assert abs(error.mean()) < 1e-6


def test_four_scans_halve_the_noise(rng):
    cocoon = Population(rng).draw()
    one, four = (optics.measure([cocoon] * 200, rng, scans) for scans in (1, 4))
    assert one.std(axis=0).mean() / four.std(axis=0).mean() == pytest.approx(2, rel=0.05)
    assert four.mean(axis=0)[4:-4] == pytest.approx(cocoon.transmittance[4:-4], abs=0.01)


def test_a_cooler_lamp_is_dimmer_and_redder():
    factor = optics.lamp_drift(-50)
    assert np.all(factor < 1)
    assert np.all(np.diff(factor) > 0)
