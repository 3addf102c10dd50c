"""Every rating of every turn in flat arrays, so that thousands of turns are worked on at once."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from study.signals import Floats, Indices

type Numbers = NDArray[np.number | np.bool] | float


@dataclass(frozen=True)
class RatedTurn:
    frame_count: int
    raters: Sequence[str]
    traces: Floats  # (raters, frames): the turn's frames and then its tail, NaN where unrated
    scores: Floats  # each rater's overall score, or NaN

    @cached_property
    def missing(self) -> list[int]:
        """Each rater's count of unrated frames."""
        return list(np.isnan(self.traces[:, : self.frame_count]).sum(axis=1).tolist())


class Panel:
    """A row is one rater's trace of one turn, and a cell is one frame of a row.

    Frames are numbered through all the turns, tails included. There must be at least one turn.
    """

    def __init__(self, turns: Sequence[RatedTurn]) -> None:
        places: dict[str, int] = {}
        self.row_raters = np.array(
            [places.setdefault(r, len(places)) for t in turns for r in t.raters]
        )
        self.raters = list(places)
        heights, widths = np.array([turn.traces.shape for turn in turns]).T
        self.first_frames = widths.cumsum() - widths
        self.frame_counts = [t.frame_count for t in turns]
        ends = (self.first_frames + self.frame_counts).repeat(widths)
        self.in_tail = np.arange(widths.sum()) >= ends
        self.row_turns = np.arange(len(turns)).repeat(heights)
        self.row_widths = widths[self.row_turns]
        self.row_starts = self.row_widths.cumsum() - self.row_widths

        self.values: Floats = np.concatenate([turn.traces.ravel() for turn in turns])
        self.cell_raters = self.for_cells(self.row_raters)
        offsets = self.for_cells(self.first_frames[self.row_turns] - self.row_starts)
        self.cell_frames: Indices = np.arange(len(self.values)) + offsets
        self.heard = ~self.in_tail[self.cell_frames]  # the cells that are not in a tail

        # A rater who gave no overall score is stood for by the mean of their trace.
        overall = np.concatenate([turn.scores for turn in turns])
        rows = self.for_cells(np.arange(len(overall)))
        self.row_scores = np.where(np.isnan(overall), means(rows, self.values, self.heard), overall)

    def for_cells(self, by_row: Indices) -> Indices:
        return by_row.repeat(self.row_widths)

    def by_turn(self, frames: Floats) -> list[Floats]:
        """Without the tails."""
        spans = zip(self.first_frames.tolist(), self.frame_counts, strict=True)
        return [frames[first : first + count] for first, count in spans]

    def others(self, cells: Floats, counted: NDArray[np.bool_] | None = None) -> Floats:
        """For each cell, the mean of the other raters in its frame, or of the counted ones."""
        rated = (
            ~np.isnan(cells) if counted is None else ~np.isnan(cells) & counted[self.cell_raters]
        )
        parts, frames = (np.where(rated, cells, 0), rated), self.cell_frames
        return ratio(*(np.bincount(frames, part)[frames] - part for part in parts))

    def earlier(self, frames_by_rater: Indices) -> Floats:
        """Each row moved earlier. Where a trace stops short, its last value is held."""
        rated, cells = ~np.isnan(self.values), np.arange(len(self.values))
        row_ends = self.for_cells(self.row_starts + self.row_widths - 1)
        later = np.minimum(cells + self.for_cells(frames_by_rater[self.row_raters]), row_ends)
        last_rated = np.maximum.accumulate(cells * rated)
        return np.where(rated, self.values[last_rated[later]], np.nan)


def means(groups: Indices, values: Floats, weights: Numbers = 1.0) -> Floats:
    """Of each group, leaving out NaN. It is NaN for a group with nothing else."""
    rated = ~np.isnan(values)
    weights = np.multiply(rated, weights, dtype=np.float64)
    return ratio(
        np.bincount(groups, np.where(rated, values, 0) * weights), np.bincount(groups, weights)
    )


def ratio(sums: Numbers, weights: Numbers) -> Floats:
    return np.divide(sums, np.where(np.greater(weights, 0), weights, np.nan), dtype=np.float64)
