"""The report's figures."""

import numpy as np
from matplotlib.axes import Axes

from processing.learning.methods import CONSTANT, Method
from workflows.plotting import BLUE, GREY, as_png, new_figure
from workflows.training.comparison import CONSTANTS, Comparison


def overview(comparison: Comparison) -> bytes:
    shown = list(dict.fromkeys([*CONSTANTS, *comparison.headline]))
    top_in = 0.7 + 0.22 * len(shown)
    figure = new_figure(top_in + 3.2)
    top, bottom = figure.subfigures(2, squeeze=False, height_ratios=(top_in, 3.2)).ravel()
    left, right = bottom.subplots(1, 2)
    _methods(top.subplots(), comparison, shown)
    _people(left, comparison)
    _predictions(right, comparison)
    return as_png(figure)


def _methods(axes: Axes, comparison: Comparison, shown: list[Method]) -> None:
    for place, method in enumerate(shown):
        value, low, high = 100 * np.sqrt(comparison.verdicts[method].error)
        colour = BLUE if method == comparison.chosen else GREY
        axes.errorbar(value, place, xerr=[[value - low], [high - value]], fmt="o", color=colour)
    axes.axvline(
        comparison.verdicts[Method(CONSTANT)].points, color=GREY, linestyle="--", linewidth=1
    )
    axes.set_yticks(range(len(shown)), [method.title() for method in shown], fontsize=9)
    axes.set(
        xlabel="RMSE on unseen people, in points", ylim=(len(shown) - 0.5, -0.5), xlim=(0, None)
    )


def _people(axes: Axes, comparison: Comparison) -> None:
    constant, own = (
        100 * np.sqrt(list(comparison.verdicts[method].by_person.values()))
        for method in (Method(CONSTANT), comparison.chosen)
    )
    top = 1.1 * max(constant.max(), own.max(), 1)
    axes.plot([0, top], [0, top], "--", color=GREY, linewidth=1)
    axes.scatter(constant, own, color=BLUE, alpha=0.6)
    axes.set(xlabel="The constant's RMSE", ylabel="The model's RMSE", xlim=(0, top), ylim=(0, top))
    axes.set_title("Each person: under the line, the model is better", fontsize=10)


def _predictions(axes: Axes, comparison: Comparison) -> None:
    labels = 100 * comparison.examples.labels
    apart = np.random.default_rng(0).uniform(-1.5, 1.5, len(labels))  # so that equal labels show
    axes.plot([0, 100], [0, 100], "--", color=GREY, linewidth=1)
    predictions = 100 * comparison.verdicts[comparison.chosen].predictions
    axes.scatter(labels + apart, predictions, s=9, color=BLUE, alpha=0.35, linewidths=0)
    axes.set(xlabel="Label", ylabel="Prediction", xlim=(-4, 104), ylim=(-4, 104))
    axes.set_title("Predictions for unseen people", fontsize=10)
