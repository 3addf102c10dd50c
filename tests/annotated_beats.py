"""MIT-BIH's hard records, clean and with real noise mixed in, against the cardiologists' beats."""

import numpy as np
import wfdb

from processing.heart import beat_times
from tests.signals import ecg_recording

RATE_HZ = 360


def records(shared):
    return sorted(path.stem for path in (shared / "data/ecg-beats").glob("*.hea"))


def marked_ecg(shared, record, noise=None, snr_db=None):
    """The first lead, and its beats in seconds. The ratio is of the two signals' variances."""
    path = shared / "data/ecg-beats" / record
    marks, ecg = wfdb.read_annotations(path, annotator="atr"), _first_lead(path)
    if noise:
        extra = _first_lead(shared / "data/ecg-noise" / noise)[: len(ecg)]
        ecg = ecg + (extra - extra.mean()) * ecg.std() / extra.std() * 10 ** (-snr_db / 20)
    return ecg, marks.sample[np.isin(marks.symbol, list("NLRBAaJSVrFejnE/fQ"))] / RATE_HZ


def our_beats(ecg):
    return np.concatenate([[], *beat_times(ecg_recording(ecg, RATE_HZ))])


def missed_and_false(true_s, found_s):
    """A beat is found if one lies within 150 ms of it, and each can stand for only one."""
    if not len(found_s):
        return len(true_s), 0
    after = np.searchsorted(found_s, true_s).clip(1, len(found_s) - 1)
    nearest = after - (true_s - found_s[after - 1] < found_s[after] - true_s)
    hits = len(set(nearest[np.abs(found_s[nearest] - true_s) <= 0.15]))
    return len(true_s) - hits, len(found_s) - hits


def _first_lead(path):
    return np.asarray(wfdb.read_record(path, layout="expanded").signals.values[0], float)
