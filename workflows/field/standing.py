"""How a wearer stands just now, in the few words and figures that fit on a tile."""

import math
from dataclasses import dataclass, field
from statistics import fmean
from typing import Literal

from processing.reasons import Reason
from study.field import LINK_DELAY_S
from study.scores import SCORE_INTERVAL_S, Score, Verdict
from study.session.reader import Session
from study.signals import MIC_LEVEL, summary_channels
from workflows.describe import origin_badge
from workflows.field.wearer import Wearer
from workflows.monitor import Monitor
from workflows.wording import minutes

SILENT_AFTER_S = 15.0  # three packages
TREND_S = 600.0
_CHANGE = 8.0  # from the mean of half a minute to a minute and a half ago
_STALE_S = 2 * SCORE_INTERVAL_S + LINK_DELAY_S


@dataclass(frozen=True)
class Standing:
    signal: Verdict
    score: Score | None = None  # the latest, unless it is stale
    about: str = ""  # what the score rests on, or why there is none
    trend: Literal["", "rising", "steady", "falling"] = ""
    recent: list[Score] = field(default_factory=list)
    heart_rate_bpm: float | None = None
    since_data_s: float | None = None
    is_silent: bool = False
    badge: str = ""
    self_report: int | None = None  # the latest, if it is recent


def standing_of(wearer: Wearer) -> Standing:
    if wearer.recording.ended or wearer.recording.finishing:
        ended = "Ended" if wearer.recording.ended else "Saving"
        return Standing(
            Verdict("poor" if wearer.problem else "waiting", ended), about=wearer.problem
        )
    if (monitor := wearer.monitor) is None:
        return Standing(Verdict("waiting", "Starting"), about=wearer.problem)
    session, now_s = monitor.session, wearer.now_s
    ends_s = _ends_s(session)
    flowing_s = [end_s for name, end_s in ends_s.items() if _flows(name, session, monitor)]
    is_silent = bool(flowing_s) and now_s - max(flowing_s) > SILENT_AFTER_S
    recent = [score for score in session.scores() if score.time_s > now_s - TREND_S]
    score = recent[-1] if recent and now_s - recent[-1].time_s < _STALE_S else None
    signal = _signal(monitor, has_data=bool(flowing_s), is_silent=is_silent)
    reports = {step.end_s or 0: step.stress for step in session.steps() if step.ratings}
    heard_s = flowing_s if is_silent else [*ends_s.values(), *reports]
    reported_s = max(reports, default=-math.inf)
    return Standing(
        signal,
        score,
        _about(wearer, score) if ends_s else "",
        _trend(recent) if score else "",
        recent,
        monitor.vitals.heart_rate_bpm if monitor.vitals and not is_silent else None,
        max(0.0, now_s - max(heard_s)) if heard_s else None,
        is_silent,
        origin_badge(monitor.origins()),
        reports[reported_s] if now_s - reported_s < TREND_S else None,
    )


def _ends_s(session: Session) -> dict[str, float]:
    return {name: session.extent(name)[1] for name in session.streams()}


def _flows(name: str, session: Session, monitor: Monitor) -> bool:
    """Voice messages come when the wearer chooses, and what is not consented to never does."""
    channel = session.streams()[name].channel
    if channel in ("audio", MIC_LEVEL):
        return session.has_open_microphone() and "voice" in monitor.permissions
    return "physiology" in monitor.permissions


def _signal(monitor: Monitor, *, has_data: bool, is_silent: bool) -> Verdict:
    if is_silent:
        return Verdict("poor", "Silent")
    if lost := monitor.lost_links():
        return Verdict("poor", "Not connected", lost[0].message)
    if not has_data:
        if "physiology" not in monitor.permissions:
            return Verdict("waiting", "Voice only")
        return Verdict(
            "waiting", "No sensor yet" if monitor.session.header.is_linked else "Connecting"
        )
    skipped = summary_channels(monitor.session.streams())
    names = [n for n in ("ecg", "rr", "bvp", "eda", "resp", "acc") if n not in skipped]
    verdicts = monitor.vitals.verdicts if monitor.vitals else {}
    found = [verdicts[name] for name in names if name in verdicts]
    moving = [verdict for verdict in found if verdict.summary == "Moving"]

    return next(iter(moving + found), Verdict("waiting", "Checking"))


def _about(wearer: Wearer, score: Score | None) -> str:
    if (left_s := wearer.baseline_left_s) is not None:
        return f"Baseline: {minutes(left_s)} to go"
    if score is None:
        return "No score yet" if wearer.now_s < 2 * _STALE_S else "No score: scoring is behind"
    if score.stress is None:
        advice = ". Take it again" * (score.reason == Reason.POOR_BASELINE)
        return f"No score: {score.reason}{advice}"
    if "body" not in score.modalities:
        return "From the voice alone"
    if "voice" in score.modalities:
        return "From body and voice"
    vitals = wearer.monitor and wearer.monitor.vitals
    return "From the body" + "; voice unscored" * bool(vitals and "voice" in vitals.verdicts)


def _trend(recent: list[Score]) -> Literal["", "rising", "steady", "falling"]:
    latest = recent[-1]
    earlier = (score.stress for score in recent if 30 <= latest.time_s - score.time_s < 90)
    if latest.stress is None or not (before := [s for s in earlier if s is not None]):
        return ""
    change = latest.stress - fmean(before)
    return "rising" if change > _CHANGE else "falling" if change < -_CHANGE else "steady"
