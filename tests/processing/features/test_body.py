import warnings

import numpy as np
import pytest
from scipy import stats
from scipy.spatial.transform import Rotation

from processing.features import body
from processing.features.body import SUPPORTED, VEST_NAMES, Window
from study.formats import open_recording
from tests.annotated_breaths import rate_errors
from tests.signals import ecg_recording, recording_of, reference_ecg, signal_of

NEUROKITS = dict(
    pair.split("=")
    for pair in """mean_ms=MeanNN sd_ms=SDNN cv=CVNN median_ms=MedianNN mad_ms=MadNN mcv=MCVNN
    iqr_ms=IQRNN p20_ms=Prc20NN p80_ms=Prc80NN min_ms=MinNN max_ms=MaxNN rmssd_ms=RMSSD sdsd_ms=SDSD
    cvsd=CVSD pnn20=pNN20 pnn50=pNN50 triangular_index=HTI sd1_ms=SD1 sd2_ms=SD2 sd1_sd2=SD1SD2
    ellipse_ms2=S csi=CSI cvi=CVI modified_csi=CSI_Modified guzik_index=GI porta_index=PI pip=PIP
    ials=IALS pss=PSS approximate_entropy=ApEn sample_entropy=SampEn dfa_alpha1=DFA_alpha1
    katz_dimension=KFD lf_ms2=LF hf_ms2=HF lf_hf=LFHF hf_share=HFn""".split()  # noqa: SIM905
)
TIMES_S = np.arange(1500) / 25


def features(recording, start_s=0, end_s=60):
    return dict(zip(VEST_NAMES, Window(recording, start_s, end_s).values(VEST_NAMES), strict=True))


def test_heart_features_are_neurokits_on_the_same_beats(shared):
    import neurokit2 as nk

    ratios = []
    for path in sorted((shared / "data/ecg-subtraction").glob("*.edf"))[:12]:
        beats = (window := Window(open_recording(path), 60, 120)).heart.intervals
        if not (window.heart.problem or np.isnan(beats.changes_ms[1:]).any()):
            with warnings.catch_warnings(action="ignore"):
                given = {"RRI": beats.lengths_ms, "RRI_Time": beats.ends_s}
                parts = (
                    nk.hrv_time(given),
                    nk.hrv_frequency(given, normalize=False),
                    nk.hrv_nonlinear(given),
                )
            theirs = {name[4:]: value for part in parts for name, value in part.iloc[0].items()}
            ours = window.values([f"hrv_{name}" for name in NEUROKITS])
            expected = np.array([theirs[name] for name in NEUROKITS.values()], float)
            expected[np.isinf(expected)] = np.nan
            assert ours[:-4] == pytest.approx(expected[:-4], nan_ok=True)
            ratios.append(ours[-4:] / expected[-4:])
    assert len(ratios) >= 8
    # Where its samples do not divide by four, NeuroKit2's spectrum leaves out the last quarter.
    assert np.median(ratios, axis=0) == pytest.approx(1, abs=0.03)


def test_breathing_rate_is_within_one_a_minute_of_the_annotators(shared):
    errors = np.abs(list(rate_errors(shared).values()))
    assert errors.shape == (8, 15)
    assert errors.mean(axis=1).max() < 0.5
    assert np.mean(errors <= 1) > 0.95


def test_the_list_is_the_same_however_few_the_beats():
    """https://github.com/neuropsychology/NeuroKit/issues/1084"""
    short, whole = (features(ecg_recording(reference_ecg()), 0, end_s) for end_s in (8, 60))
    assert list(short) == list(whole)
    assert short["hr_mean_bpm"] == pytest.approx(70, abs=2)
    assert np.isnan(short["hrv_dfa_alpha1"]) and not np.isnan(whole["hrv_dfa_alpha1"])


def test_slow_breathing_keeps_its_rate_and_a_flat_trace_has_none():
    """https://github.com/neuropsychology/NeuroKit/issues/375"""
    slow, flat = (
        features(recording_of(signal_of("resp", wave, 25), signal_of("ecg", reference_ecg(), 250)))
        for wave in (3 * np.sin(2 * np.pi * TIMES_S * 4 / 60), 0 * TIMES_S)
    )
    assert slow["resp_rate_per_min"] == pytest.approx(4, abs=0.2)
    assert np.isnan([slow["rrv_sample_entropy"], flat["resp_rate_per_min"]]).all()
    assert flat["hr_mean_bpm"] == slow["hr_mean_bpm"] > 0


def test_a_gap_is_not_a_long_breath():
    wave = 2 * np.sin(2 * np.pi * TIMES_S / 4)
    wave[500:720] = np.nan
    found = features(recording_of(signal_of("resp", wave, 25)))
    assert (found["resp_rate_per_min"], found["resp_depth_mean"]) == pytest.approx(
        (15, 4), rel=0.05
    )


def test_motion_has_the_papers_192_in_any_unit():
    chance = np.random.default_rng(0)
    acc = chance.gamma(2, 0.01, (1500, 3)) + np.outer(
        np.sin(2 * np.pi * 1.5 * TIMES_S), (0.2, 0, 0)
    )
    angles = np.c_[10 + 0 * TIMES_S, -20 + 0 * TIMES_S, 170 + TIMES_S / 3]  # yaw passes 180
    quat = Rotation.from_euler("xyz", angles, degrees=True).as_quat(scalar_first=True)
    found = features(
        recording_of(signal_of("acc", 1000 * acc, 25, "mg"), signal_of("quat", quat, 25))
    )
    assert sum(body.GROUP_OF[name].modality == "motion" for name in VEST_NAMES) == 192
    references = (
        np.mean,
        np.median,
        np.std,
        np.var,
        np.max,
        np.min,
        stats.iqr,
        stats.skew,
        stats.kurtosis,
    )
    ours = [value for name, value in found.items() if name.startswith("acc_y")][:9]
    assert ours == pytest.approx([reference(acc[:, 1]) for reference in references])
    assert found["acc_x_peak1_hz"] == pytest.approx(1.5)
    assert [found[f"angle_{a}_mean"] for a in ("roll", "pitch", "yaw")] == pytest.approx(
        [10, -20, 180], abs=0.01
    )
    assert np.isnan(found["gyro_x_mean"])


def test_only_what_is_read_is_computed(monkeypatch):
    monkeypatch.setattr(body, "measure_heart", None)
    recording = recording_of(
        signal_of("resp", np.sin(TIMES_S), 25), signal_of("ecg", reference_ecg(), 250)
    )
    assert Window(recording, 0, 60).values(["resp_rate_per_min"]) == pytest.approx([9.55], abs=0.1)


def test_the_manual_lists_every_feature_and_marks_the_unsupported(request):
    manual = (request.config.rootpath / "docs/features.md").read_text("utf-8")
    for name in (name for name in VEST_NAMES if body.GROUP_OF[name].modality != "motion"):
        assert f"`{name.partition('_')[2]}`" + "\\*" * (name not in SUPPORTED) in manual
