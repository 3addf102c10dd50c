"""How late one trace follows another."""

import numpy as np

from study.annotation.trace import FRAME_S
from study.signals import Floats

REACH_FRAMES = 150  # lags of up to 6 s either way are looked at
LAGS_S = np.arange(-REACH_FRAMES, REACH_FRAMES + 1) * FRAME_S


def gaussian(spread_s: float) -> Floats:
    half = round(3 * spread_s / FRAME_S)
    spreads = np.linspace(-half, half, 2 * half + 1) * FRAME_S / spread_s
    return np.exp(-0.5 * spreads**2, dtype=np.float64)


def match_by_lag(follower: Floats, leader: Floats) -> Floats:
    """For each of LAGS_S, how well the two traces' movements match. It adds up over turns.

    Movements are compared and not levels, since nothing moves outside a turn: a short turn then
    needs no guess about what lies beyond its ends.
    """
    moves, leads = np.diff(follower), np.diff(leader)
    padded = np.zeros(len(moves) + 2 * REACH_FRAMES)
    padded[REACH_FRAMES:-REACH_FRAMES] = np.where(np.isnan(moves), 0, moves)
    return np.correlate(padded, np.where(np.isnan(leads), 0, leads), "valid")


def best_lag_s(match: Floats, earliest_s: float, latest_s: float) -> float | None:
    """None if the movements match at no lag in that range."""
    smooth = np.convolve(match, gaussian(0.5), "same")
    allowed = np.flatnonzero((earliest_s <= LAGS_S) & (latest_s >= LAGS_S))
    best = allowed[smooth[allowed].argmax()]
    return float(LAGS_S[best]) if smooth[best] > 0 else None
