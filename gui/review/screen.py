"""A finished session: the timeline, its steps and notes, and audio playback."""

from pathlib import Path

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QHideEvent, QShortcut
from PySide6.QtWidgets import QTreeWidgetItem, QWidget

from acquisition.playback import Player
from acquisition.sounds import Sound, recorded
from gui.look.widgets import (
    Pane,
    button,
    card,
    column,
    fill,
    label,
    minutes,
    mouse_button,
    row,
    scrolling,
    show_text,
    table,
)
from gui.plots.stress import LEGEND
from gui.review.timeline import Timeline
from study.events import Event, Step
from study.session.reader import Session
from workflows.describe import origin_badge, outcome
from workflows.deviations import deviations

_MARKS = ("marker", "note", "adverse_event")


class ReviewScreen(QWidget):
    left = Signal()
    _playback_failed = Signal(str)

    def __init__(self, path: Path, back_to: str, *, with_scores: bool) -> None:
        """Raises StresslabError if the session cannot be read."""
        self._session = session = Session(path)
        super().__init__()
        marks = [event for event in session.events() if event.kind in _MARKS]
        self.timeline = Timeline(session, marks, with_scores=with_scores)
        self.timeline.clicked_at.connect(self._move_playhead)
        self.playhead_s = self._played_from_s = 0.0
        self._player = Player(self._playback_failed.emit)
        self._playback_failed.connect(self._show_problem)
        self._follower = QTimer(self, interval=40)
        self._follower.timeout.connect(self._follow_playback)

        self.banner = label(role="banner", wrap=True)
        show_text(self.banner, " ".join(session.warnings()), "caution")
        badge = label(role="badge")
        self.play = mouse_button("", self._toggle_playback, "primary")
        self.play.setEnabled("audio" in session.streams())
        QShortcut(Qt.Key.Key_Space, self, self.play.click)
        self._position = label(role="heading")
        self.steps = table(["Step", "Stress"], compact=True)
        for step in session.steps():
            item = QTreeWidgetItem(self.steps, _step_row(step))
            item.setTextAlignment(1, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.steps.itemSelectionChanged.connect(self._zoom_to_step)

        self.notes = label(_notes(session, marks) or "None.", "muted", wrap=True)
        heading = label("Notes and deviations", "heading")
        side = card(column((self.steps, 3), heading, (scrolling(column(self.notes, 1)), 2)), 12)
        header = session.header
        facts = f"{session.created_at:%Y-%m-%d %H:%M}", minutes(session.end_s()), outcome(session)
        who = label(f"{header.participant}  ·  visit {header.visit}", "title")
        whole = mouse_button("Show all", lambda: self.timeline.zoom_to(0, session.end_s()))
        top = row(
            who,
            label("  ·  ".join(facts), "muted"),
            badge,
            1,
            self._position,
            whole,
            self.play,
            gap=14,
        )
        tips = "Scroll to zoom, drag to pan, click to place the playhead."
        back = button(f"‹ {back_to}", self.left.emit, "link")
        bottom = row(back, 1, label(LEGEND, "small"), label(tips, "small"), gap=30)
        main = row((Pane(side), 21), (card(column(self.timeline), 6), 79))
        fill(self, column(top, self.banner, (main, 1), bottom, gap=8), 12)
        show_text(badge, origin_badge(session.origins()), "caution")
        self._follow_playback()

    def hideEvent(self, event: QHideEvent) -> None:
        if not event.spontaneous():  # it is being left, not minimised
            self._player.close()
            self._follower.stop()
            self.timeline.stop()
            self._session.close()

    def _zoom_to_step(self) -> None:
        step = self._session.steps()[self.steps.currentIndex().row()]
        self.timeline.zoom_to(step.start_s - 3, (step.end_s or self._session.end_s()) + 3)
        self._move_playhead(step.start_s)

    def _move_playhead(self, time_s: float) -> None:
        self.playhead_s = time_s
        if self._player.playing:
            self._start_playback()
        self._follow_playback()

    def _toggle_playback(self) -> None:
        if self._player.playing:
            self._player.stop()
        else:
            self._start_playback()
        self._follow_playback()

    def _start_playback(self) -> None:
        """From the playhead or, where nothing was stored, from the next stored audio."""
        first_s, last_s = self._session.extent("audio")
        gaps = [(-1, first_s), *self._session.gaps("audio")]
        inside = (end_s for start_s, end_s in gaps if start_s <= self.playhead_s < end_s)
        self._played_from_s = (
            first_s if self.playhead_s >= last_s else next(inside, self.playhead_s)
        )
        self._player.play(_audio(self._session.path, self._played_from_s))
        self._follower.start()

    def _follow_playback(self) -> None:
        if playing := self._player.playing:
            self.playhead_s = self._played_from_s + self._player.played_s
            start_s, end_s = self.timeline.visible()
            if not start_s <= self.playhead_s <= end_s:
                self.timeline.zoom_to(self.playhead_s, self.playhead_s + end_s - start_s)
        else:
            self._follower.stop()
        has_audio = self.play.isEnabled()
        self.play.setText(
            f"{'Pause' if playing else 'Play'}  ·  Space" if has_audio else "No audio"
        )
        self._position.setText(minutes(self.playhead_s))
        self.timeline.show_playhead(self.playhead_s)

    def _show_problem(self, message: str) -> None:
        show_text(self.banner, message, "danger")


def _rating(value: int | None) -> str:
    return "skipped" if value is None else str(value)


def _step_row(step: Step) -> list[str]:
    ending = "" if step.outcome == "completed" else f" ({step.outcome or 'unfinished'})"
    return [step.title + ending, _rating(step.stress) if "stress" in step.ratings else ""]


def _notes(session: Session, marks: list[Event]) -> str:
    timed = [
        (found.time_s, f"▲ {found.reason}" + (f" ({found.step})" if found.step else ""))
        for found in deviations(session)
    ]
    timed += [
        (mark.details.get("about_s", mark.time_s), mark.details.get("text", "Marker"))
        for mark in marks
        if mark.kind != "adverse_event"
    ]
    lines = [f"{minutes(time_s)}  {text}" for time_s, text in sorted(timed)]
    lines += [
        f"{step.title}: {scale} {_rating(value)}"
        for step in session.steps()
        for scale, value in step.ratings.items()
        if scale != "stress"
    ]
    return "\n".join(lines)


def _audio(path: Path, start_s: float) -> Sound:
    """Opens the session again, since a connection belongs to the thread that made it."""
    with Session(path) as session:
        yield from recorded(session, start_s)
