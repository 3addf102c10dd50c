"""The reports' figures."""

import math
import textwrap
from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from study.events import EXCLUDED
from study.scores import SCORE_INTERVAL_S
from study.signals import Floats
from workflows.analysis.check import UNITS, Task
from workflows.analysis.figures import SessionFigures, StepFigures
from workflows.plotting import BLUE, GREY, INK, RED, as_png, new_figure

_BANDS = {"rest": "#e3f3ea", "neutral": "#eef0f4", "stress": "#fde9e9", "exercise": "#fdf0d5"}
_DPI = 170  # sharp on paper


def timeline(figures: SessionFigures, end_s: float, *, simulated: bool) -> bytes:
    unit, unit_s = ("Hours", 3600) if end_s > 3 * 3600 else ("Minutes", 60)
    has_stress = figures.is_scored or bool(figures.self_reports)
    lanes = [_stress] * has_stress + [_heart_rate] * bool(figures.heart_rates)
    figure = new_figure(0.9 + 1.9 * len(lanes))
    all_axes = figure.subplots(len(lanes), sharex=True, squeeze=False).ravel()
    for lane, axes in zip(lanes, all_axes, strict=True):
        lane(axes, figures, unit_s)
        _bands(axes, figures.steps, unit_s)
    all_axes[-1].set(xlabel=f"{unit} from the start", xlim=(0, end_s / unit_s))
    numbered = {
        (step.start_s + step.end_s) / 2 / unit_s: str(number)
        for number, step in enumerate(figures.steps, start=1)
        if step.length_s > end_s / 70
    }
    if numbered:
        top = all_axes[0].secondary_xaxis("top")
        top.set_ticks(list(numbered), list(numbered.values()), fontsize=8)
        top.tick_params(length=0)
        top.spines["top"].set_visible(False)
    figure.legend(loc="outside lower center", ncols=8, frameon=False, fontsize=8.5)
    return _finished(figure, simulated)


def team(wearers: Mapping[str, SessionFigures], *, simulated: bool) -> bytes:
    """The paper's Figure 7."""
    columns = min(3, len(wearers))
    rows = math.ceil(len(wearers) / columns)
    figure = new_figure(0.6 + 1.5 * rows)
    first = None
    for place, (name, figures) in enumerate(wearers.items()):
        axes = figure.add_subplot(rows, columns, place + 1, sharex=first)
        first = first or axes
        _stress(axes, figures, 60)
        axes.set(ylabel=axes.get_ylabel() * (place % columns == 0), yticks=(0, 50, 100))
        axes.set_title(name, fontsize=10, fontweight="bold", loc="left")
    figure.supxlabel("Minutes from the start of their session", fontsize=10)
    return _finished(figure, simulated)


def _stress(axes: Axes, figures: SessionFigures, unit_s: float) -> None:
    scores = np.array([(s.time_s, s.stress, s.low, s.high) for s in figures.scores], float)
    times_s, stress, low, high = scores.reshape(-1, 4).T
    if figures.is_scored:
        axes.fill_between(times_s / unit_s, low, high, color=BLUE, alpha=0.18, linewidth=0)
        _line(axes, times_s / unit_s, stress, BLUE, "Predicted")
    if figures.self_reports:
        ends_s, ratings = np.transpose(figures.self_reports)
        axes.plot(ends_s / unit_s, ratings, "D", c=INK, ms=5, clip_on=False, label="Self-report")
    axes.set(ylabel="Stress, 0–100", ylim=(-3, 103))


def _heart_rate(axes: Axes, figures: SessionFigures, unit_s: float) -> None:
    rates = np.array(figures.heart_rates)
    gaps = np.flatnonzero(np.diff(rates[:, 0]) > 2 * SCORE_INTERVAL_S) + 1
    times_s, bpm = np.insert(rates, gaps, np.nan, axis=0).T
    _line(axes, times_s / unit_s, bpm, RED, "Heart rate")
    axes.set_ylabel("Heart rate, bpm")


def _line(axes: Axes, times: Floats, values: Floats, colour: str, name: str) -> None:
    width = 1.1 if len(times) < 2500 else 0.3  # or a whole day would be one blot
    axes.plot(times, values, ".-", color=colour, lw=width, ms=width, mew=width, label=name)


def _bands(axes: Axes, steps: Sequence[StepFigures], unit_s: float) -> None:
    is_last = axes.get_subplotspec().is_last_row()  # type: ignore[union-attr]
    for kind in (*_BANDS, EXCLUDED):
        spans = [
            (step.start_s / unit_s, step.length_s / unit_s)
            for step in steps
            if kind == (EXCLUDED if step.outcome == EXCLUDED else step.condition)
        ]
        if spans:
            axes.broken_barh(
                spans,
                (0, 1),
                transform=axes.get_xaxis_transform(),
                facecolor=_BANDS.get(kind, "white"),
                edgecolor="#c2c9d4",
                linewidth=0.4,
                hatch="///" * (kind == EXCLUDED),
                zorder=0,
                label=f"{kind.capitalize()} step" * is_last,
            )


def changes(tasks: Sequence[Task], measures: Sequence[str], *, simulated: bool) -> bytes:
    figure = new_figure(1.0 + 0.42 * len(tasks))
    all_axes = figure.subplots(1, len(measures), sharey=True, squeeze=False).ravel()
    scatter = np.random.default_rng(0)  # so that equal changes show
    for measure, axes in zip(measures, all_axes, strict=True):
        axes.axvline(0, color=INK, linewidth=0.8)
        for place, task in enumerate(tasks):
            if effect := task.effects.get(measure):
                places = place + scatter.uniform(-0.22, 0.22, len(effect.changes))
                axes.scatter(effect.changes, places, s=10, color=GREY, alpha=0.6, linewidths=0)
                axes.hlines(
                    [place] * bool(effect.interval), *effect.interval or ([], []), BLUE, lw=2
                )
                clear = effect.verdict in ("raised", "lowered")
                axes.plot(effect.mean, place, "o", color=BLUE, mfc=BLUE if clear else "white")
        axes.set_title(measure, fontsize=10, fontweight="bold")
        axes.set(xlabel=f"Change, {UNITS[measure]}", ylim=(len(tasks) - 0.5, -0.5))
        axes.tick_params(axis="y", length=0)
        axes.spines["left"].set_visible(False)
    titles = [textwrap.fill(task.title, 26, max_lines=2, placeholder="…") for task in tasks]
    all_axes[0].set_yticks(range(len(tasks)), titles, fontsize=9)
    return _finished(figure, simulated)


def _finished(figure: Figure, simulated: bool) -> bytes:
    if simulated:  # a picture may be copied out of its page
        figure.suptitle("SIMULATED", x=0.995, ha="right", fontsize=9, color=RED, fontweight="bold")
    return as_png(figure, _DPI)
