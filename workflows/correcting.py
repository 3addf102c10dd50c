"""Making an analyst's corrections, once they are found to make sense."""

import numpy as np

from study.errors import StresslabError
from study.events import EXCLUDED, Step
from study.live import live_folder
from study.session.corrected import CorrectedSession
from study.session.corrections import (
    BeatFix,
    Correction,
    ExcludedAttempt,
    ExcludedStretch,
    RatingFix,
    StepTimes,
    Undo,
    log_correction,
)
from study.signals import Floats, Span, heart_channels
from workflows.wording import clock_time

_SNAP_S = 0.06
_SHORTEST_STEP_S = 1.0


class Corrector:
    def __init__(self, session: CorrectedSession) -> None:
        self.session = session
        self.reason = ""

    def move_step(self, step: Step, span: Span) -> None:
        """A neighbour gives up what it would share."""
        start_s, end_s = self.checked(span)
        moves = [(step, start_s, end_s)]
        for other in self.session.steps():
            first_s, last_s = other.start_s, other.end_s or self.session.end_s()
            if other != step and first_s < end_s and start_s < last_s:
                left = (first_s, start_s) if first_s < step.start_s else (end_s, last_s)
                if left[1] - left[0] < _SHORTEST_STEP_S:
                    raise StresslabError(
                        f"That would leave nothing of {other.title}; move it first."
                    )
                moves.append((other, *left))
        for moved, first_s, last_s in reversed(moves):
            self._log(
                StepTimes(step=moved.name, attempt=moved.attempt, start_s=first_s, end_s=last_s)
            )

    def change_rating(self, step: Step, scale: str, value: int | None) -> None:
        if step.outcome == EXCLUDED:
            raise StresslabError(f"{step.title} is excluded; undo that first.")
        self._log(RatingFix(step=step.name, attempt=step.attempt, scale=scale, value=value))

    def exclude_attempt(self, step: Step) -> None:
        if step.outcome != EXCLUDED:
            self._log(ExcludedAttempt(step=step.name, attempt=step.attempt))

    def exclude(self, span: Span, stream: str = "") -> None:
        start_s, end_s = self.checked(span)
        self._log(ExcludedStretch(start_s=start_s, end_s=end_s, stream=stream))

    def toggle_beat(self, time_s: float, beats_s: Floats, within_s: float) -> None:
        """Remove the beat there or, with none, add one where the signal suggests."""
        if len(beats_s) and (distances_s := np.abs(beats_s - time_s)).min() <= within_s:
            self._log(BeatFix(kind="beat_removed", time_s=beats_s[distances_s.argmin()]))
        else:
            self._log(BeatFix(kind="beat_added", time_s=self._likeliest_beat(time_s)))

    def undo(self, number: int) -> None:
        self._log(Undo(number=number))

    def checked(self, span: Span) -> Span:
        if not 0 <= span[0] < span[1] or span[0] >= self.session.end_s():
            raise StresslabError("The stretch must start before it ends, inside the recording.")
        return span[0], min(span[1], self.session.end_s())

    def _likeliest_beat(self, time_s: float) -> float:
        """An ECG's peak, a pulse's steepest rise, or the middle of a strap's interval."""
        if (heart := heart_channels(self.session.streams())[0]) == "bvp":
            if len(near := self.session.read("bvp", time_s - _SNAP_S, time_s + _SNAP_S)) > 1:
                return float(near.times_s[np.abs(np.gradient(near.values)).argmax()])
        elif heart == "ecg":
            ecg = self.session.read("ecg", time_s - 0.5, time_s + 0.5)
            if len(near := ecg.between(time_s - _SNAP_S, time_s + _SNAP_S)):
                return float(near.times_s[np.abs(near.values - np.median(ecg.values)).argmax()])
        elif len(rr := self.session.read("rr", time_s, time_s + 10)):
            end_s, length_s = float(rr.times_s[0]), rr.values[0] / 1000
            if end_s - length_s < time_s:
                return float(end_s - length_s / 2)
        raise StresslabError("There is no signal there, so no beat can be added.")

    def _log(self, entry: Correction | Undo) -> None:
        if live_folder(self.session.path).exists():
            raise StresslabError("This session is not finished; finish it, and then correct it.")
        log_correction(self.session.path, entry.model_copy(update={"reason": self.reason}))
        self.session.reload()


def in_words(fix: Correction, session: CorrectedSession) -> str:
    if isinstance(fix, BeatFix):
        return f"Beat {fix.kind.removeprefix('beat_')} at {clock_time(fix.time_s)}"
    if isinstance(fix, ExcludedStretch):
        return f"Excluded {clock_time(fix.start_s)}–{clock_time(fix.end_s)} {fix.stream}"
    title = next((step.title for step in session.steps() if step.name == fix.step), fix.step)
    if isinstance(fix, StepTimes):
        return f"{title}: {clock_time(fix.start_s)}–{clock_time(fix.end_s)}"
    if isinstance(fix, RatingFix):
        return f"{title}: {fix.scale} {'skipped' if fix.value is None else fix.value}"
    return f"{title}: excluded"
