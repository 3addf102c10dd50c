import numpy as np
import pytest

from acquisition.sensors.lsl import Unjitter
from tests.rigs.lsl import run_confined


@pytest.mark.parametrize("scenario", ["drop_and_reconnect", "clock_reset", "publishing"])
def test_with_the_real_pylsl(scenario, tmp_path):
    run_confined(scenario, tmp_path)


def counted_ms(bursts):
    unjitter = Unjitter(250)
    return [last_ns / 1e6 for stamps_s in bursts for _, last_ns, _ in unjitter.runs(stamps_s)]


def test_even_a_short_loss_among_exact_stamps_is_a_gap():
    bursts = [np.arange(first, first + 10) / 250 for first in (0, 10, 22, 32)]
    assert np.diff(counted_ms(bursts)) == pytest.approx([40, 48, 40])


def test_bursts_that_are_stamped_as_they_arrive_make_no_lasting_gaps():
    late_s = np.random.default_rng(0).exponential(0.01, 2000)
    bursts = [np.arange(10 * n, 10 * n + 10) / 250 + late for n, late in enumerate(late_s)]
    assert np.diff(counted_ms(bursts))[50:] == pytest.approx(40)
