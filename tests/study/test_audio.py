import numpy as np
import pytest
import soundfile

from study.audio import open_audio_file
from study.formats import open_recording, open_source


@pytest.mark.parametrize(
    ("gains", "subtype"),
    [
        ([1, -1], "PCM_16"),
        ([1, 1], "PCM_16"),
        ([2**15], "FLOAT"),
        ([2**23, -(2**23)], "FLOAT"),
        ([2**31], "DOUBLE"),
    ],
)
def test_speech_is_the_same_in_any_units_and_polarity(shared, tmp_path, gains, subtype):
    speech, rate_hz = soundfile.read(shared / "data/dialogues/dev00.flac")
    soundfile.write(path := tmp_path / "saved.wav", np.outer(speech, gains), rate_hz, subtype)
    with open_recording(path) as recording:
        scored = recording.read("audio").values
    imported = np.concatenate([batch["audio"][1] for _, batch in open_source([path]).batches({})])
    annotated = np.concatenate(list(open_audio_file(path).blocks())).mean(axis=1)
    for samples in (scored, imported, annotated):
        np.testing.assert_allclose(samples, speech, atol=1e-4)


def test_two_speakers_of_a_call_keep_their_signs(shared, tmp_path):
    sides = [soundfile.read(shared / f"data/dialogues/dev0{n}.flac", 400_000)[0] for n in (0, 1)]
    soundfile.write(path := tmp_path / "call.wav", np.column_stack(sides), 16_000)
    np.testing.assert_allclose(np.concatenate(list(open_audio_file(path).blocks())).T, sides)


@pytest.mark.parametrize(("unit", "click"), [(1, 40), (2**15, 0), (2**23, 0), (2**31, 0)])
def test_a_short_quiet_sound_in_a_long_silence_is_scaled_by_itself(tmp_path, unit, click):
    sound = np.zeros(64 * 8000)
    sound[18_000:22_000] = 0.05 * np.sin(np.arange(4000))
    sound[20_000] = click
    soundfile.write(path := tmp_path / "saved.wav", unit * sound, 8000, "FLOAT")
    read = np.concatenate(list(open_audio_file(path).blocks()))[:, 0]
    np.testing.assert_allclose(read, sound, atol=1e-6)
