"""The paper's toolchain, used with care: the benchmarks' baseline. docs/figures.md cites it."""

import warnings

import neurokit2 as nk
import numpy as np
import pandas as pd
from scipy import stats
from scipy.spatial.transform import Rotation


def ecg_peaks(ecg, rate_hz):
    return nk.ecg_peaks(nk.ecg_clean(ecg, rate_hz), rate_hz)[1]["ECG_R_Peaks"]


def hrv_features(peaks, rate_hz):
    """NeuroKit2's time, frequency and non-linear families; empty where it fails."""
    with warnings.catch_warnings(action="ignore"):
        try:
            return nk.hrv(peaks, rate_hz).iloc[0].replace([np.inf, -np.inf], np.nan)
        except IndexError, ValueError:
            return pd.Series(dtype=float)


def breathing_features(resp, rate_hz):
    with warnings.catch_warnings(action="ignore"):
        signals, _ = nk.rsp_process(resp, rate_hz, method="khodadad2018")
        return nk.rsp_intervalrelated(signals, rate_hz)


def motion_features(acc, gyro, mag, quat):
    """Sixteen for each of twelve axes, all axes at once."""
    angles = Rotation.from_quat(quat, scalar_first=True).as_euler("xyz")
    axes = np.hstack([acc, gyro, mag, angles])
    spectrum = np.abs(np.fft.rfft(axes - axes.mean(axis=0), axis=0)) ** 2
    statistics = (np.mean, np.median, np.std, np.var, np.max, np.min, stats.iqr)
    with warnings.catch_warnings(action="ignore"):
        rows = [f(axes, axis=0) for f in (*statistics, stats.skew, stats.kurtosis)]
        rows += [stats.entropy(np.abs(axes) + 1e-12), spectrum.sum(axis=0)]
    return np.vstack([*rows, np.argsort(-spectrum, axis=0)[:5]])
