"""Agreement and the raters' habits, worded once for the window and the command line."""

from collections.abc import Sequence
from typing import Any

from processing.agreement import Agreement, Interval
from study.annotation.records import Scale
from workflows.annotation.results import RaterResult, Results
from workflows.annotation.tidy import rater_facts

AGREEMENT_HEADINGS = "", "Turn scores", "40 ms frames"
RATER_HEADINGS = "Rater", "Done", "Lag", "Practice", "Bias", "Weight", "Repeats"
NOTHING = "–"


def agreement_rows(results: Results) -> list[Sequence[str]]:
    names = "ICC(1,1), one rater", "ICC(1,k), the mean", "Krippendorff’s alpha", "CCC, in pairs"
    # Neighbouring frames are not independent, so their interval would be far too narrow.
    columns = _figures(results.of_turns, intervals=True), _figures(results.of_frames)
    return list(zip(names, *columns, strict=True))


def verdict(results: Results) -> str:
    if results.of_turns is None:
        return (
            "Agreement on turn scores needs two turns with two raters each, and scores that vary."
        )
    band, turns = results.of_turns.icc_mean.band, results.of_turns.units
    return f"The mean score’s reliability is {band}, by its 95% interval over {turns:,} turns."


def rater_row(rater: RaterResult, scale: Scale) -> list[str]:
    habits, cells = rater.habits, [rater.name, f"{rater.done:,} of {rater.assigned:,}"]
    cells += [_seconds(habits.lag_s if habits else None), _seconds(rater.practice_lag_s)]
    bias = scale.show(habits.bias) if habits and habits.bias is not None else NOTHING
    cells += [f"+{bias}" if bias[0].isdigit() else bias.replace("-", "−")]
    cells += [
        "constant" if habits and habits.constant else _figure(habits.weight if habits else None)
    ]
    difference = rater.repeat_difference
    return [*cells, NOTHING if difference is None else f"{scale.show(difference)} apart"]


def as_text(results: Results) -> str:
    raters = [rater_row(rater, results.scale) for rater in results.raters]
    again = [
        f"Rate again: {result.track.name}, turn {result.number}. {doubt}."
        for result in results.turns
        if (doubt := result.doubt)
    ]
    parts = [
        _columns([AGREEMENT_HEADINGS, *agreement_rows(results)]),
        verdict(results),
        _columns([RATER_HEADINGS, *raters]),
        "\n".join(results.notes() + again),
    ]
    return "\n\n".join(filter(None, parts))


def as_data(results: Results) -> dict[str, Any]:
    return {
        "turns": _agreement_data(results.of_turns),
        "frames": _agreement_data(results.of_frames),
        "raters": {rater.name: rater_facts(rater) for rater in results.raters},
        "rate_again": [
            {"recording": result.track.name, "turn": result.number, "reason": doubt}
            for result in results.turns
            if (doubt := result.doubt)
        ],
        "notes": results.notes(),
    }


def _agreement_data(found: Agreement | None) -> dict[str, Any] | None:
    if found is None:
        return None
    iccs = {"icc_1_1": found.icc_single._asdict(), "icc_1_k": found.icc_mean._asdict()}
    return {"count": found.units, **iccs, "alpha": found.alpha, "ccc": found.ccc}


def _figures(found: Agreement | None, *, intervals: bool = False) -> list[str]:
    def icc(interval: Interval) -> str:
        ends = f"  ({_figure(interval.low)} to {_figure(interval.high)})"
        return _figure(interval.value) + ends * intervals

    if found is None:
        return [NOTHING] * 4
    return [icc(found.icc_single), icc(found.icc_mean), _figure(found.alpha), _figure(found.ccc)]


def _figure(value: float | None) -> str:
    if value is None:
        return NOTHING
    return "under −1" if value < -1 else f"{round(value, 2) + 0:.2f}".replace("-", "−")


def _seconds(value: float | None) -> str:
    return NOTHING if value is None else f"{value:.2f} s"


def _columns(rows: Sequence[Sequence[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("   ".join(map(str.ljust, row, widths, strict=True)).rstrip() for row in rows)
