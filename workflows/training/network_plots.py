"""Figures of what a network has learned, from people whom it had not seen."""

import numpy as np
from sklearn.decomposition import PCA

from processing.baselines import WINDOW_S
from processing.learning.methods import Method
from workflows.plotting import BLUE, GREY, as_png, new_figure
from workflows.training.comparison import Comparison, Insight

_DIRECTIONS = ("Pulse", "skin conductance"), ("Skin conductance", "pulse")


def alignment(insight: Insight) -> bytes:
    """For each direction, the weights in the surest window of stress, and their mean by lag."""
    figure = new_figure(6.4)
    weights, surest = insight.alignment, np.argmax(insight.labels * insight.predictions)
    moments = weights.shape[-1]
    lags = np.arange(-moments // 2, moments // 2 + 1)
    for index, ((top, bottom), (own, other)) in enumerate(
        zip(figure.subplots(2, 2).T, _DIRECTIONS, strict=True)
    ):
        times = moments * weights[:, index]
        shown = top.imshow(times[surest], "Blues", extent=(0, WINDOW_S) * 2, origin="lower", vmin=0)
        figure.colorbar(shown, label="Times an even share")
        top.set(xlabel=f"Second of the {other}", ylabel=f"Second of the {own.lower()}")
        top.set_title(f"{own} attends to {other}", fontsize=10)
        by_lag = [np.diagonal(times, lag, 1, 2).mean() for lag in lags]
        bottom.axhline(1, color=GREY, linestyle="--", linewidth=1)
        bottom.plot(lags * WINDOW_S / moments, by_lag, color=BLUE)
        bottom.set(xlabel=f"Seconds by which the {other} is later", ylabel="Mean of all windows")
    return as_png(figure)


def representations(insights: dict[Method, Insight]) -> bytes:
    figure = new_figure(3.2)
    panels = figure.subplots(1, len(insights), squeeze=False).ravel()
    for axes, (method, insight) in zip(panels, insights.items(), strict=True):
        places = PCA(2).fit_transform(insight.representations)
        dots = axes.scatter(*places.T, 9, 100 * insight.labels, cmap="cividis", vmin=0, vmax=100)
        dots.set(alpha=0.7, linewidths=0)
        axes.set(xlabel="First component", ylabel="Second", xticks=[], yticks=[])
        axes.set_title(method.title().partition(",")[0], fontsize=10)
    figure.colorbar(dots, ax=panels, label="Label")
    return as_png(figure)


def sampling_sweep(comparison: Comparison, methods: list[Method]) -> bytes:
    figure = new_figure(2.8)
    value, low, high = 100 * np.sqrt([comparison.verdicts[m].error for m in methods]).T
    shares = [method.pulse_share for method in methods]
    axes = figure.subplots()
    axes.errorbar(shares, value, [value - low, high - value], fmt="o-", color=BLUE)
    axes.set(xlabel="Chance that an element comes from the pulse", xticks=shares, xlim=(0, 1))
    axes.set(ylabel="RMSE on unseen people")
    return as_png(figure)
