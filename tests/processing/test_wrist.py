"""The wrist's signals and their shipped model, on real recordings."""

from dataclasses import replace

import neurokit2 as nk
import numpy as np
import pytest

from processing.body_scoring import score_times
from processing.dropouts import without
from processing.features.body import WRIST_NAMES, Window
from processing.heart import beat_times, measure_heart
from processing.model_set import load_models
from processing.pulse import Pulse
from processing.scoring import Scorer
from processing.skin import conductance_of
from processing.units import in_microsiemens
from processing.vitals import vitals_at
from study.formats import open_recording
from study.recording import LoadedRecording
from study.signals import Signal, Stream
from tests.signals import breathing_heart, intervals_of
from tests.wrists import CYCLISTS, changed, cycling_scores, loaded, pulse_and_ecg_beats, wrist
from workflows.describe import cautions
from workflows.score import score_recording

BASELINE, RESTING_S, INTERVIEW_S = (10, 310), 480, 1700


def score(recording, time_s):
    return Scorer(recording, load_models(), BASELINE).score_at(time_s)


def features(recording, end_s):
    values = Window(recording, end_s - 60, end_s).values(WRIST_NAMES)
    return dict(zip(WRIST_NAMES, values, strict=True))


def noise(times_s, _):
    return np.random.default_rng(0).normal(0, 20, len(times_s))


def from_1600(value):
    def change(times_s, values):
        return np.where(
            times_s < 1600, values, value(times_s, values) if callable(value) else value
        )

    return change


@pytest.mark.parametrize("patient", ["01", "05"])
@pytest.mark.parametrize("sign", [1, -1])
def test_the_pulse_gives_the_ecg_s_beats_either_way_up(shared, patient, sign):
    pulse, true_s = pulse_and_ecg_beats(shared / f"data/breaths/bidmc_{patient}_Signals.csv.gz")
    pulse = changed(pulse, bvp=lambda _, values: sign * values)
    found_s = np.concatenate(list(beat_times(pulse)))
    assert 0.93 * len(true_s) < len(found_s) <= len(true_s) + 1
    assert measure_heart(pulse, 60, 120).intervals.heart_rate_bpm() == pytest.approx(
        60 / np.diff(true_s[(true_s > 60) & (true_s < 120)]).mean(), abs=0.5
    )


def test_a_band_with_no_valid_pulse_gives_no_rate_but_still_a_score(shared):
    recording = wrist(shared, "self-reports/f07")
    rates = [features(recording, end_s)["pulse_rate_bpm"] for end_s in range(60, 1900, 60)]
    assert np.isnan(rates).mean() > 0.95
    assert score(recording, 1000).stress is not None


def test_responses_are_found_with_their_sizes_and_a_slip_is_none():
    times_s = np.arange(0, 120, 0.25)
    values = 2 + 0.001 * times_s
    for onset_s, size in ((20, 0.3), (50, 0.05), (80, 0.004)):
        since_s = (times_s - onset_s).clip(0)
        shape = np.exp(-since_s / 3) - np.exp(-since_s / 0.9)
        values += size * shape / shape.max()
    values[400:404] = 0.5
    skin = conductance_of(Signal(Stream("eda", "", "µS", 4), times_s, values))
    assert skin.responses.peaks_s == pytest.approx([21.7, 51.7], abs=0.4)
    assert skin.responses.amplitudes_us == pytest.approx([0.3, 0.05], rel=0.1)
    assert skin.tonic == pytest.approx(2 + 0.001 * skin.times_s, abs=0.03)


@pytest.mark.filterwarnings("ignore")
def test_the_tonic_level_and_phasic_activity_follow_neurokit_s(shared):
    eda = wrist(shared, "self-reports/S12").read("eda")
    ours, theirs = conductance_of(eda), nk.eda_phasic(eda.values, 4)
    minutes = len(eda) // 240
    tonic, phasic = (v[: minutes * 600].reshape(minutes, -1) for v in (ours.tonic, ours.phasic))
    their_tonic, their_phasic = theirs.to_numpy().T[:, : minutes * 240].reshape(2, minutes, -1)
    assert np.corrcoef(tonic.mean(axis=1), their_tonic.mean(axis=1))[0, 1] > 0.99
    assert np.corrcoef(phasic.std(axis=1), their_phasic.std(axis=1))[0, 1] > 0.7


@pytest.mark.parametrize(
    ("channel", "unit", "convert"),
    [
        ("eda", "uS", lambda us: us),
        ("eda", "kOhm", lambda us: 1000 / us),
        ("eda", "MΩ", lambda us: 1 / us),
        ("eda", "umho", lambda us: us),
        ("eda", "nS", lambda us: 1000 * us),
        ("temp", "°F", lambda c: 32 + 1.8 * c),
    ],
)
def test_another_unit_gives_the_same_features(shared, channel, unit, convert):
    signals = {name: wrist(shared).read(name, 1600, 1700) for name in wrist(shared).streams()}
    own = signals[channel]
    signals[channel] = Signal(replace(own.stream, unit=unit), own.times_s, convert(own.values))
    assert features(LoadedRecording(None, signals), 1700) == pytest.approx(
        features(wrist(shared), 1700), nan_ok=True
    )


def test_a_wristband_gets_the_wrist_model_and_reads_nothing_later(shared):
    recording = wrist(shared)
    assert score(recording, RESTING_S).stress < 50 < score(recording, INTERVIEW_S).stress
    cut = {name: recording.read(name, 0, INTERVIEW_S) for name in recording.streams()}
    assert score(LoadedRecording(None, cut), INTERVIEW_S) == score(recording, INTERVIEW_S)
    models, both = load_models(), loaded(shared / "data/breaths/bidmc_01_Signals.csv.gz")
    assert models.body_for(both.streams()) is models.body


@pytest.mark.parametrize(
    "changes",
    [
        {"bvp": noise},
        {"bvp": lambda *_: 0},
        {"bvp": None, "rr": None},
        {"eda": None},
        {"temp": lambda *_: 0},
        {"temp": None, "acc": None, "hr": None},
    ],
)
def test_one_bad_signal_leaves_the_others_usable(shared, changes):
    assert score(changed(wrist(shared), **changes), INTERVIEW_S).stress is not None


@pytest.mark.parametrize(
    "changes",
    [
        {"eda": from_1600(0), "bvp": from_1600(noise)},
        {"eda": from_1600(0), "bvp": from_1600(0), "temp": None},
        {"eda": from_1600(0), "temp": from_1600(21)},
        {"eda": from_1600(0), "bvp": None, "rr": None},
        {"eda": None, "bvp": from_1600(noise), "temp": from_1600(21)},
    ],
)
def test_off_the_wrist_there_is_no_score(shared, changes):
    recording = changed(wrist(shared), **changes)
    assert score(recording, 1595).stress is not None
    for time_s in (1615, 1640, 1800):
        assert score(recording, time_s).reason == "sensor off the skin"
    vitals = vitals_at(recording, 1800)
    assert vitals.heart_rate_bpm is None
    assert "Off the skin" in {verdict.summary for verdict in vitals.verdicts.values()}


@pytest.mark.parametrize("person", CYCLISTS)
def test_cycling_is_not_scored_as_stress(shared, person):
    scores = cycling_scores(shared, person)
    assert np.mean([(score.stress or 0) > 50 for score in scores]) <= 0.02
    assert np.mean([score.reason == "moving" for score in scores]) > 0.9


@pytest.mark.parametrize("person", ["S02", "S17", "S22"])
def test_gesturing_through_an_interview_is_not_exercise(shared, person):
    scorer = Scorer(wrist(shared, f"stroop-interview/{person}"), load_models(), BASELINE)
    assert not any(scorer.score_at(time_s).reason for time_s in score_times(1400, 1900)[::6])


@pytest.mark.parametrize("lost_s", [(25, 35), (2, 12), (48, 60)])
def test_a_gap_or_a_flat_stretch_does_not_move_the_pulse_rate(shared, lost_s):
    for name, start_s in (("stroop-interview/S12", 400), ("self-reports/S05", 400)):
        bvp = wrist(shared, name).read("bvp", start_s, start_s + 60)
        lost = np.digitize(bvp.times_s - start_s, lost_s) == 1
        flat = Signal(bvp.stream, bvp.times_s, np.where(lost, 0, bvp.values))
        for spoilt in (without(bvp, lost), flat):
            assert Pulse(spoilt).rate_bpm == pytest.approx(Pulse(bvp).rate_bpm, abs=3)


@pytest.mark.parametrize(
    "dead",
    [
        lambda t, _: np.round(512 + t / 40),
        lambda t, _: np.exp(-t / 2000),
        lambda t, _: np.sin(2 * np.pi * 60 * t),
        lambda t, values: np.where(t > 1650, 65535, values),
    ],
)
def test_a_dead_pulse_sensor_gives_no_rate(shared, dead):
    assert np.isnan(features(changed(wrist(shared), bvp=dead), 1700)["pulse_rate_bpm"])


def test_the_wrist_stands_in_for_a_chest_sensor_that_gives_no_score(shared):
    band = wrist(shared)
    signals = {name: band.read(name) for name in ("bvp", "eda", "temp")}
    strap = intervals_of(breathing_heart(600, 70))
    both = LoadedRecording(None, signals | {"rr": strap})
    assert score(both, 480).modalities.keys() == {"body"}
    assert score(both, INTERVIEW_S) == score(LoadedRecording(None, signals), INTERVIEW_S)
    assert score(both, INTERVIEW_S).modalities.keys() == {"body", "wrist"}
    assert score(changed(band, bvp=None), INTERVIEW_S).stress > 50  # its own few intervals remain


def test_what_cannot_be_used_is_named(shared):
    counts = changed(wrist(shared), eda=lambda _, us: 1000 * us)
    assert "are not in µS" in cautions(counts)[0]
    assert not cautions(wrist(shared))
    said = []
    late = changed(wrist(shared), eda=lambda t, us: us * (t > 70), bvp=None, rr=None)
    cut = LoadedRecording(None, {"eda": late.read("eda", 0, 200)})
    assert not any(score.stress for score in score_recording(cut, tell=said.append))
    assert "name a later rest with --baseline" in said[0]


@pytest.mark.parametrize(
    ("heading", "value"),
    [("EDA [S]", 5e-6), ("EDA (mS)", 0.005), ("eda_nS", 5000), ("eda_uS", 5), ("GSR [kOhm]", 200)],
)
def test_a_tables_conductance_is_read_in_the_unit_of_its_heading(heading, value, tmp_path):
    (table := tmp_path / "skin.csv").write_text(f"time_s,{heading}\n0,{value}\n0.25,{value}\n")
    assert in_microsiemens(open_recording(table).read("eda")).values == pytest.approx([5, 5])
