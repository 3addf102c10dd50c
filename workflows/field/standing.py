"""How a wearer stands just now, in the few words and figures that fit on a tile."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from statistics import fmean
from typing import Literal

from processing.reasons import Reason
from study.consent import permission_for
from study.field import LINK_DELAY_S
from study.scores import SCORE_INTERVAL_S, Score, Verdict
from study.session.reader import Session
from study.signals import summary_channels
from workflows.describe import origin_badge
from workflows.field.wearer import Wearer
from workflows.monitor import Monitor
from workflows.wording import listed, minutes

SILENT_AFTER_S = 15.0  # three packages
TREND_S = 600.0
_CHANGE = 8.0  # from the mean of half a minute to a minute and a half ago
_WITHDRAWN = "consent was withdrawn"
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
    if not monitor.permissions & {"physiology", "voice"}:
        return Standing(Verdict("waiting", "No consent"))
    session, now_s = monitor.session, wearer.now_s
    ends_s = _ends_s(session)
    flowing_s = [ends_s[name] for name in _flowing(monitor, ends_s)]
    is_silent = bool(flowing_s) and now_s - max(flowing_s) > SILENT_AFTER_S
    recent = [_agreed(s, monitor) for s in session.scores() if s.time_s > now_s - TREND_S]
    score = recent[-1] if recent and now_s - recent[-1].time_s < _STALE_S else None
    signal = _signal(monitor, score, has_data=bool(flowing_s), is_silent=is_silent)
    has_heart = flowing_s and not is_silent and "physiology" in monitor.permissions
    reports = {step.end_s or 0: step.stress for step in session.steps() if step.ratings}
    heard_s = flowing_s if is_silent else [*ends_s.values(), *reports]
    reported_s = max(reports, default=-math.inf)
    return Standing(
        signal,
        score,
        _about(wearer, score) if ends_s else "",
        _trend(recent) if score else "",
        recent,
        monitor.vitals.heart_rate_bpm if monitor.vitals and has_heart else None,
        max(0.0, now_s - max(heard_s)) if heard_s else None,
        is_silent,
        origin_badge(monitor.origins()),
        reports[reported_s] if now_s - reported_s < TREND_S else None,
    )


def unheard_warning(ending: Sequence[Wearer]) -> str:
    """About those whose phones may hold something that an end would shut out."""
    standings = {w.code: standing_of(w) for w in ending if w.ticket.header.is_linked}
    codes = [code for code, s in standings.items() if s.is_silent or s.since_data_s is None]
    if not codes:
        return ""
    return (
        f"Nothing is arriving from {listed(codes)}. What their phones still hold cannot be added"
        " after the end."
    )


def _ends_s(session: Session) -> dict[str, float]:
    return {name: session.extent(name)[1] for name in session.streams()}


def _flowing(monitor: Monitor, streams: Iterable[str]) -> list[str]:
    """The body's streams or, with none, an open microphone's: messages come when they choose."""
    session, given = monitor.session, monitor.permissions
    agreed = [name for name in streams if permission_for(name) in given]
    body = [name for name in agreed if permission_for(name) == "physiology"]
    return body or agreed * session.has_open_microphone()


def _agreed(score: Score, monitor: Monitor) -> Score:
    """A score looks back a minute, so for that long it may rest on what has been withdrawn."""
    needed = {"voice" if name == "voice" else "physiology" for name in score.modalities}
    return score if needed <= monitor.permissions else Score(score.time_s, reason=_WITHDRAWN)


def _signal(monitor: Monitor, score: Score | None, *, has_data: bool, is_silent: bool) -> Verdict:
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
    names = [n for n in ("ecg", "rr", "bvp", "eda", "resp") if n not in skipped]
    verdicts = monitor.vitals.verdicts if monitor.vitals else {}
    found = [verdicts[name] for name in names if name in verdicts]
    if score and score.reason == Reason.MOVING:
        return Verdict("waiting", "Moving")
    return next(iter(found), Verdict("waiting", "Checking"))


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
