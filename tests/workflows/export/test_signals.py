from datetime import datetime

import numpy as np
import pyedflib
import pytest
import soundfile

from study.session.corrected import CorrectedSession
from tests.sessions import saved_session
from tests.signals import signal_of
from tests.workflows.export.planted import VOICE_HZ, table
from workflows.export import edf, samples
from workflows.export.exporting import export_study
from workflows.sharing import Included


def stored(study, code, name):
    with CorrectedSession(study.folder / f"sub-{code}/{code}_visit-1.session") as session:
        return session.read(next(known for known in session.streams() if known.startswith(name)))


def read_edf(path, label):
    """Times, values, which are gaps, and the size of one step."""
    with pyedflib.EdfReader(str(path)) as file:
        at = file.getSignalLabels().index(label)
        values, head = file.readSignal(at), file.getSignalHeader(at)
        step = (head["physical_max"] - head["physical_min"]) / (2**16 - 1)
        gaps = file.readSignal(at, digital=True) == edf.GAP
        return np.arange(len(values)) / head["sample_frequency"], values, gaps, step


def annotations(path):
    with pyedflib.EdfReader(str(path)) as file:
        return list(zip(*(part.tolist() for part in file.readAnnotations()), strict=True))


def test_edf_keeps_a_drifting_signal_in_time_and_marks_its_gaps(planted, exported):
    path, ecg = exported("edf") / "P-01_visit-1.edf", stored(planted, "P-01", "ecg")
    times_s, values, gaps, step = read_edf(path, "ecg")
    nearest = np.rint(np.interp(times_s, ecg.times_s, np.arange(len(ecg)))).astype(int)
    assert np.array_equal(gaps, np.abs(ecg.times_s[nearest] - times_s) > 0.002)
    assert np.abs(values - ecg.values[nearest])[~gaps].max() <= step
    assert values[gaps].max() < ecg.values.min() - 100 * step
    marks, marked = annotations(path), np.zeros_like(gaps)
    for onset_s, length_s, text in marks:
        marked[round(250 * onset_s) : round(250 * (onset_s + length_s))] |= text == "BAD_gap ecg"
    assert np.array_equal(marked, gaps)
    assert {(14, 8, "stroop (excluded)"), (29, 8, "stroop (attempt 2)")} <= set(marks)
    texts = {text for *_, text in marks}
    assert {"rating of rest: stress 15", "rating of rest: pain skipped"} <= texts


def test_edf_holds_tiny_values_at_an_odd_rate_and_beat_intervals(planted, exported):
    _, values, gaps, step = read_edf(exported("edf") / "P_01_visit-1.edf", "devicea1")
    assert np.abs(values[~gaps] - 1e6 * stored(planted, "P_01", "other").values).max() <= step
    times_s, values, gaps, step = read_edf(exported("edf") / "P01_visit-1.edf", "rr")
    rr = stored(planted, "P01", "rr")
    assert np.array_equal(gaps[1:], times_s[1:] > rr.times_s[-1])
    assert np.abs(values[~gaps] - rr.values[rr.times_s.searchsorted(times_s[~gaps])]).max() <= step


def test_an_edf_header_has_no_date_unless_asked_and_says_what_is_simulated(exported):
    for extras, began in (
        ((), datetime(1985, 1, 1)),
        (("dates", "notes"), datetime(2026, 3, 14, 9, 26, 53)),
    ):
        with pyedflib.EdfReader(str(exported("edf", *extras) / "P-01_visit-1.edf")) as file:
            assert file.getStartdatetime() == began
            assert file.getRecordingAdditional() == file.getBirthdate() == ""
    with pyedflib.EdfReader(str(exported("edf") / "rehearsal1_visit-1 (simulated).edf")) as file:
        assert file.getRecordingAdditional() == "SIMULATED"


def test_a_long_edf_goes_out_in_parts_that_lose_nothing(study, tmp_path, monkeypatch):
    monkeypatch.setattr(edf, "_MOST_FILE_VALUES", 1000)
    monkeypatch.setattr(edf, "BLOCK_VALUES", 300)
    saved_session(study, "P1", signal_of("ecg", ramp := np.arange(2500.0), 100))
    export_study(study, tmp_path / "out", "edf", Included(), jobs=1)
    parts = [read_edf(path, "ecg") for path in sorted((tmp_path / "out").iterdir())]
    assert len(parts) == 3
    assert np.concatenate([part[1] for part in parts]) == pytest.approx(ramp, abs=parts[0][3])


def test_blocks_give_every_sample_once(study, monkeypatch):
    monkeypatch.setattr(samples, "BLOCK_VALUES", 7)
    with CorrectedSession(
        saved_session(study, "P1", signal_of("ecg", range(3000), 100))
    ) as session:
        given = np.concatenate([block.values for block in samples.blocks(session, "ecg")])
    assert given.tolist() == list(range(3000))


def test_wav_is_bit_exact_with_silence_where_nothing_was_stored(planted, exported):
    folder = exported("wav")
    sounds = table(folder, "sounds").set_index("participant")
    assert sounds["file"].tolist() == [
        "sub-P-01/P-01_visit-1_stroop-2.wav",
        "sub-S1/S1_visit-1.wav",
        "sub-rehearsal1/rehearsal1_visit-1_sums (simulated).wav",
    ]
    counts, rate_hz = soundfile.read(folder / sounds["file"]["P-01"], dtype="int16")
    muted = np.s_[VOICE_HZ : VOICE_HZ * 3 // 2]
    assert np.array_equal(np.delete(counts, muted) / 2**15, stored(planted, "P-01", "audio").values)
    assert (rate_hz, counts[muted].any(), sounds["missing_s"]["P-01"]) == (VOICE_HZ, False, 0.5)
    fine, _ = soundfile.read(folder / sounds["file"]["S1"])
    assert np.array_equal(fine, stored(planted, "S1", "audio").values)
