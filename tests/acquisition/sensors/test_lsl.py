import pytest

from tests.rigs.lsl import run_confined


@pytest.mark.parametrize("scenario", ["drop_and_reconnect", "clock_reset", "publishing"])
def test_with_the_real_pylsl(scenario, tmp_path):
    run_confined(scenario, tmp_path)
