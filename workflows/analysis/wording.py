"""Figures and effects, worded once for the window and the reports."""

from processing.effects import FEWEST_PEOPLE, Effect
from workflows.analysis.check import Check
from workflows.wording import counted

SIMULATED = "SIMULATED: these signals are generated or replayed, and say nothing about any person."
HOW_TO_READ = (
    "Each person is compared with their own resting baseline, by their last attempt that is not"
    " excluded, with their visits averaged. “Raised” and “Lowered” mean that the 95% interval"
    " leaves out zero, with no correction for the number of tests; “Not shown” is no proof of no"
    f" effect. A verdict takes {FEWEST_PEOPLE} people. g is Hedges’ g for paired changes."
)
NOTHING_TO_CHECK = (
    "It needs finished sessions with a rest and a task, and a self-report or a heart signal in"
    " both."
)
_MARKS = {"raised": "▲", "lowered": "▼", "not shown": "○", "too few people": "–"}


def who_was_checked(check: Check) -> str:
    said = f"{counted(check.people, 'participant')}, {counted(check.sessions, 'session')}."
    if check.simulated_left_out:
        said += (
            f" Left out as simulated or replayed: {counted(check.simulated_left_out, 'session')}."
        )
    return said


def verdict(effect: Effect) -> str:
    return f"{_MARKS[effect.verdict]} {effect.verdict.capitalize()}"


def number(value: float | None, decimals: int = 1, sign: str = "") -> str:
    if value is None:
        return ""
    return f"{round(value, decimals) + 0:{sign}.{decimals}f}".replace("-", "−")


def with_interval(value: float | None, interval: tuple[float, float] | None, decimals: int) -> str:
    ends = " to ".join(number(end, decimals) for end in interval or ())
    return number(value, decimals, "+") + f" ({ends})" * bool(ends)


def percent(share: float | None) -> str:
    return "" if share is None else f"{share:.0%}"
