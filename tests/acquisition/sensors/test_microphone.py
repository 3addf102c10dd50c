"""The microphone, through the real sounddevice, against a private sound server."""

import time

import numpy as np
import pytest
import soundfile

from tests.acquisition.listener import listening_to
from tests.rigs import wait_for
from tests.rigs.sound import RATE_HZ, likeness


def test_what_is_spoken_is_what_is_delivered(sound, tmp_path):
    noise = np.random.default_rng(0).integers(-9000, 9000, RATE_HZ, np.int16)
    soundfile.write(tmp_path / "noise.wav", np.pad(noise, RATE_HZ // 2), RATE_HZ)
    with listening_to("microphone") as heard:
        wait_for(lambda: heard.chunks)
        with sound.speaking(tmp_path / "noise.wav") as player:
            player.wait()
        time.sleep(0.3)
    assert likeness(noise, heard.samples("audio")) == pytest.approx(1, abs=1e-9)


def test_a_microphone_that_is_not_there_is_named(sound):
    with listening_to("microphone:Studio mic") as heard:
        wait_for(lambda: heard.told('"Studio mic" is not connected'))
