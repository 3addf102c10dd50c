import csv
import sys

import numpy as np
import pytest
import soundfile

from cli.features import features
from processing.features import spectral, voice
from processing.features.seconds import prepared
from study.audio import open_audio_file
from study.session.corrections import ExcludedAttempt, log_correction
from tests.sessions import saved_session, step_events
from tests.signals import signal_of
from tests.studies import work_out
from tests.workflows.export.planted import table
from workflows.export.exporting import export_study
from workflows.sharing import Included

# By librosa 0.11.0, through `by_librosa` in benchmarks/speech_features.py.
LIBROSA = {
    "mfcc0_mean": -124.739,
    "mfcc1_sd": 15.0617,
    "mfcc12_mean": -1.20949,
    "rms_mean": 0.170362,
    "zero_crossing_rate_mean": 0.0494121,
    "centroid_mean": 1587.73,
    "rolloff_sd": 1101.75,
    "flatness_mean": 0.0516634,
    "pitch_mean": 149.959,
    "pitch_sd": 23.0519,
}


def voiced_second():
    times_s = np.arange(16_000) / 16_000
    turns = 110 * times_s + 40 * times_s**2
    buzz = sum(np.sin(2 * np.pi * n * turns) / n for n in range(1, 30)) * np.sin(np.pi * times_s)
    return (0.3 * buzz + np.random.default_rng(0).normal(0, 0.01, 16_000)).astype(np.float32)


@pytest.fixture
def spoken(study):
    """A loud step with a pause, a step at half that level, and a shout that is excluded."""
    second = voiced_second()
    sound = np.concatenate([second, 0 * second, second / 2, second / 2, 1.5 * second])
    spans = {"=loud": (0, 2), "soft": (2, 3.5), "shout": (4, 5)}
    events = [e for name, span in spans.items() for e in step_events(name, *span, microphone=True)]
    path = saved_session(study, "P1", signal_of("audio", sound, 16_000), events=events)
    log_correction(path, ExcludedAttempt(step="shout", attempt=1))
    work_out(study)
    return path


def test_the_38_are_librosas():
    values = spectral.spectral_features(np.stack([voiced_second(), np.zeros(16_000, np.float32)]))
    named = dict(zip(spectral.NAMES, values[0], strict=True))
    assert {name: named[name] for name in LIBROSA} == pytest.approx(LIBROSA, rel=1e-4)
    assert values.shape == (2, 38)
    assert np.isfinite(values).all()


def test_preparation_keeps_the_voices_band_in_whole_seconds_at_full_scale(tmp_path):
    times_s = np.arange(round(9.25 * 48_000)) / 48_000  # more than one block
    tones = sum(0.05 * np.sin(2 * np.pi * hz * times_s) for hz in (10, 1000, 11_000))
    soundfile.write(path := tmp_path / "tones.wav", 0.2 + tones, 48_000, "FLOAT")
    seconds = np.vstack([part.samples for part in prepared([open_audio_file(path)])])
    assert seconds.shape == (10, 16_000)
    assert np.abs(seconds).max() == pytest.approx(1)
    assert seconds[9, :4000].any()
    assert not seconds[9, 4000:].any()
    sizes = np.abs(np.fft.rfft(seconds[1:9]))
    assert np.delete(sizes, 1000, axis=1).max() < 0.01 * sizes[:, 1000].min()


@pytest.mark.parametrize(("name", "count"), [("spectral", 38), ("egemaps", 88), ("compare", 6373)])
def test_each_second_has_its_step_and_its_flag(spoken, capsys, name, count):
    features([str(spoken)], f"wemac-{name}", 1)
    header, *rows = csv.reader(capsys.readouterr().out.splitlines())
    assert header[:5] == ["recording", "time_s", "step", "attempt", "speech"]
    assert [row[2:5:2] for row in rows] == [["'=loud", "1"], ["'=loud", "0"], *[["soft", "1"]] * 2]
    assert [float(row[1]) for row in rows] == [1, 2, 3, 4]
    assert {len(row) for row in [header, *rows]} == {5 + count}
    assert all(rows[0])


def test_an_export_has_one_gain_for_a_session_and_compare_on_request(study, spoken, tmp_path):
    asked = Included(voice_features=True, compare_features=True)
    folder = export_study(study, tmp_path / "out", "csv", asked, jobs=1).folder
    loud, _, soft, _ = table(folder, "speech_spectral")["rms_mean"]
    assert loud == pytest.approx(2 * soft, rel=0.01)
    assert loud > LIBROSA["rms_mean"]  # the shout does not set the level
    compare = table(folder, "speech_compare")
    assert compare.shape == (4, 7 + 6373)
    assert compare.columns.str.fullmatch(r"[A-Za-z]\w{0,63}").all()
    assert {path.stem for path in folder.iterdir()} == set(table(folder, "dictionary")["table"])


def test_the_38_are_exported_without_opensmile(study, spoken, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "opensmile", None)
    monkeypatch.setattr(voice, "_extractor", voice._extractor.__wrapped__)
    exported = export_study(study, tmp_path / "out", "bids", Included(voice_features=True), jobs=1)
    assert [path.name for path in exported.folder.rglob("speech*.tsv")] == ["speech_spectral.tsv"]
    assert any("openSMILE does not load" in note for note in exported.notes)
