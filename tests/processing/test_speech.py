import subprocess
import sys

import numpy as np
import pytest
import soundfile
import soxr

from tests.speech_truth import share_right
from workflows.annotation.cutting import find_turns


@pytest.fixture
def dialogues(shared):
    return shared / "data/dialogues"


def spans(path, channel=0):
    return [cut[:2] for cut in find_turns(path) if cut.channel == channel]


def test_speech_frames_are_right_on_real_meetings(dialogues):
    shares = [share_right(spans(path), path) for path in sorted(dialogues.glob("*.flac"))]
    assert len(shares) == 8
    assert np.mean(shares) >= 0.92


@pytest.mark.parametrize(
    ("name", "rate_hz"), [("a.WAV", 8000), ("a.mp3", 44100), ("a.ogg", 22050), ("a.flac", 96000)]
)
def test_any_format_and_rate_gives_the_same_speech(dialogues, tmp_path, name, rate_hz):
    samples, original_hz = soundfile.read(source := dialogues / "dev01.flac")
    with soundfile.SoundFile(tmp_path / name, "w", rate_hz, 1) as file:
        for piece in np.array_split(soxr.resample(samples, original_hz, rate_hz), 30):
            file.write(piece)
    assert share_right(spans(tmp_path / name), source) > share_right(spans(source), source) - 0.04


def test_a_call_has_a_speaker_for_each_channel_even_with_echo(dialogues, tmp_path):
    sources = [dialogues / "dev01.flac", dialogues / "trn04.flac"]
    left, right = (soundfile.read(path)[0] for path in sources)
    soundfile.write(tmp_path / "call.wav", np.c_[left + right / 20, right + left / 20], 16_000)
    for channel, source in enumerate(sources):
        assert share_right(spans(tmp_path / "call.wav", channel), source) > 0.85


def test_a_stereo_recording_of_one_room_is_not_a_call(dialogues, tmp_path):
    samples, _ = soundfile.read(source := dialogues / "dev01.flac")
    soundfile.write(tmp_path / "room.wav", np.c_[samples, 0.6 * np.roll(samples, 9)], 16_000)
    assert not spans(tmp_path / "room.wav", 1)
    assert share_right(spans(tmp_path / "room.wav"), source) > 0.9


def test_long_speech_is_cut_without_a_gap(dialogues, tmp_path):
    soundfile.write(
        tmp_path / "a.wav",
        np.tile(soundfile.read(dialogues / "trn06.flac")[0][224_000:], 6),
        16_000,
    )
    turns = np.array(spans(tmp_path / "a.wav"))
    assert np.diff(turns).max() <= 20.5
    assert np.diff(turns).sum() > 90


@pytest.mark.parametrize("level", [0, 0.1])
def test_silence_and_noise_have_no_turns(tmp_path, level):
    noise = np.random.default_rng(0).normal(0, level, (160_000, 2))
    soundfile.write(tmp_path / "a.wav", noise, 16_000)
    assert find_turns(tmp_path / "a.wav") == []


def test_the_detector_needs_no_torch_and_starts_no_telemetry(dialogues, tmp_path):
    """Left to itself, ONNX Runtime keeps a device id and a queue of reports in the user's home."""
    code = "import sys, pathlib, workflows.annotation.cutting as c"
    code += "; assert c.find_turns(pathlib.Path(sys.argv[1])) and 'torch' not in sys.modules"
    home = {"HOME": str(tmp_path)}
    subprocess.run([sys.executable, "-c", code, dialogues / "dev01.flac"], env=home, check=True)
    assert not list(tmp_path.iterdir())
