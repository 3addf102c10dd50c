import numpy as np
import pytest

from acquisition.sensor import Situation
from acquisition.sensors import open_sensors
from study.errors import StresslabError


def run(spec, steps_s, situation=None):
    (sensor,), by_channel = open_sensors([spec], seed=4), {}
    for time_s in steps_s:
        for chunk in sensor.chunks_until(time_s, situation or Situation()):
            by_channel.setdefault(chunk.stream.channel, []).append(chunk)
    return {
        c: (found[0].stream, np.concatenate([k.samples for k in found]))
        for c, found in by_channel.items()
    }


def test_the_simulated_vest_has_the_published_channels_rates_and_scales():
    found = {c: (s.rate_hz, s.scale, v.shape) for c, (s, v) in run("simulated:vest", [2]).items()}
    assert found == {
        "ecg": (250, 0.8, (500,)),
        "resp": (25, 0.8, (50,)),
        "acc": (25, 0.97e-3, (50, 3)),
        "gyro": (25, 0.122, (50, 3)),
        "mag": (25, 0.6, (50, 3)),
        "quat": (25, 2**-14, (50, 4)),
    }


def test_the_simulation_is_marked_and_does_not_depend_on_how_often_it_is_asked():
    at_once, in_bits = run("simulated", [3]), run("simulated", [*np.arange(0, 3, 0.017), 3])
    for channel, (stream, samples) in at_once.items():
        assert stream.origin == "simulated"
        assert np.array_equal(samples, in_bits[channel][1])


def test_the_simulated_voice_speaks_only_when_asked_and_louder_under_stress():
    quiet, calm, stressed = (
        run("simulated:voice", [3], situation)["audio"][1].std()
        for situation in (Situation(), Situation("neutral", True), Situation("stress", True))
    )
    assert 10 * quiet < calm < stressed


def test_a_replay_gives_the_file_s_values_and_is_marked(tmp_path):
    (tmp_path / "rr.csv").write_text("rr_ms\n800\n810\n790\n")
    stream, samples = run(f"replay:{tmp_path}/rr.csv", [0.5, 1.7, 9])["rr"]
    assert (stream.origin, samples.tolist()) == ("replayed", [800, 810, 790])


@pytest.mark.parametrize("spec", ["vest", "replay", "replay:nowhere.edf", "simulated:cat"])
def test_a_bad_spec_is_a_sentence(spec):
    with pytest.raises(StresslabError):
        open_sensors([spec], seed=0)
