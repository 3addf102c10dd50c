"""A finished session: the timeline, its steps and notes, playback, and corrections."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QHideEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import QWidget

from gui.look.task_bar import StoppableBar, TaskBar
from gui.look.top_bar import back_link, top_bar
from gui.look.widgets import (
    Pane,
    banner,
    card,
    column,
    fill,
    label,
    mouse_button,
    row,
    show_text,
    with_menu,
)
from gui.plots.lanes import title_of
from gui.plots.stress import LEGEND
from gui.review.playback import Playback
from gui.review.redact_dialog import RedactDialog
from gui.review.scoring import Scoring
from gui.review.side import Side
from gui.review.timeline import MOST_LANES, Timeline, lane_names
from gui.review.tools import Tools
from study.session.corrected import CorrectedSession
from study.signals import Span, heart_channels
from workflows.correcting import Corrector
from workflows.describe import origin_badge, outcome
from workflows.wording import counted, minutes

_TIPS = {
    (False, False): "Scroll to zoom, drag to pan, click to place the playhead.",
    (True, False): "Choose a step, or drag the blue edges. Ctrl+Z undoes a correction.",
    (True, True): "Click a beat to remove it, or where one is missing to add it.",
}
_BEATS_VIEW_S = 12.0


class ReviewScreen(QWidget):
    left = Signal()
    rewritten = Signal(str)  # the file has changed, and must be opened again

    def __init__(self, path: Path, back_to: str, *, with_scores: bool) -> None:
        """Raises StresslabError if the session cannot be read."""
        self._session = session = CorrectedSession(path)
        super().__init__()
        self._with_scores, self._lanes = with_scores, lane_names(session)[:MOST_LANES]
        self._corrector, self.tasks = Corrector(session), TaskBar()
        self.playback, self.scoring = Playback(session, self), Scoring(session)
        self.side, self.tools = Side(session), Tools(self._corrector, self.tasks)
        self.banner, self._tips = banner(), label(role="small")
        self._position, badge = label(role="heading"), label(role="badge")
        self.play = mouse_button("", self.playback.toggle, "primary")
        self.play.setEnabled("audio" in session.streams())
        self.correct = mouse_button("", self._follow_mode)
        self.correct.setCheckable(True)
        self._stage, self._filling = column(), StoppableBar(lambda: self.timeline.stop_filling())
        self.timeline = self._new_timeline()
        self._tool_card = card(column(self.tools, self.tasks, gap=2), 10)
        self._connect()

        header = session.header
        day = f"{session.started_at:%Y-%m-%d %H:%M}" if session.started_at else "no date"
        origin = f"from {header.imported_as}" if header.imported_as else outcome(session)
        top = top_bar(
            back_link(back_to, self.left.emit),
            f"{header.participant}  ·  visit {header.visit}",
            badge,
            1,
            self._filling,
            self._position,
            *self._lane_chooser(),
            mouse_button("Show all", lambda: self.timeline.zoom_to(0, session.end_s())),
            self.correct,
            self.play,
        )
        about = label("  ·  ".join([day, minutes(session.end_s()), origin]), "small")
        bottom = row(about, (self.scoring, 1), label(LEGEND, "small"), self._tips, gap=24)
        work = column((card(self._stage, 6), 1), self._tool_card, gap=8)
        main = row((Pane(card(column(self.side), 12)), 21), (Pane(fill(QWidget(), work)), 79))
        fill(self, column(top, self.banner, (main, 1), bottom, gap=8), 12)
        show_text(self.banner, " ".join(session.warnings()), "caution")
        show_text(badge, origin_badge(session.origins()), "caution")
        self._follow_mode()
        self._follow_playback()

    def may_leave(self, _leave: object) -> bool:
        """The outcome of a redaction must be seen."""
        return not any(dialog.tasks.busy for dialog in self.findChildren(RedactDialog))

    def hideEvent(self, event: QHideEvent) -> None:
        if not event.spontaneous():  # it is being left, not minimised
            self._let_go()

    def _connect(self) -> None:
        self.playback.moved.connect(self._follow_playback)
        self.playback.failed.connect(partial(show_text, self.banner, tone="danger"))
        self.scoring.changed.connect(self._show_scores)
        self.side.step_chosen.connect(self._zoom_to_step)
        self.side.undo.connect(lambda number: self.tools.do(partial(self._corrector.undo, number)))
        self.tools.corrected.connect(self._show_corrected)
        self.tools.typed.connect(lambda span: self.timeline.selection.select(span))
        self.tools.redact.connect(self._ask_to_redact)
        self.tools.beats.clicked.connect(self._follow_mode)
        QShortcut(Qt.Key.Key_Space, self, self.play.click)
        QShortcut(QKeySequence.StandardKey.Undo, self.tools, self.side.undo_button.click)

    def _lane_chooser(self) -> list[QWidget]:
        if len(names := lane_names(self._session)) <= MOST_LANES:
            return []
        chooser = mouse_button("Signals…")
        menu = with_menu(chooser)
        for name in names:
            action = menu.addAction(title_of(name).replace("&", "&&"))
            action.setCheckable(True)
            action.setChecked(name in self._lanes)
            action.toggled.connect(partial(self._show_lane, name))
        return [chooser]

    def _show_lane(self, name: str, shown: bool) -> None:
        wanted = {*self._lanes, name} if shown else set(self._lanes) - {name}
        self._lanes = [lane for lane in lane_names(self._session) if lane in wanted]
        self._renew_timeline()

    def _new_timeline(self) -> Timeline:
        streams, beats = self._session.streams(), self.tools.beats.isChecked()
        heart = heart_channels(streams)[:1]
        lanes = heart if beats else self._lanes
        timeline = Timeline(self._session, lanes, with_scores=self._with_scores, beats=beats)
        timeline.show_scores(self.scoring.scores, self.scoring.heart_rates)
        timeline.laid_out.connect(self.scoring.begin)
        timeline.filled.connect(self._show_filled)
        timeline.clicked_at.connect(self.playback.move_to)
        timeline.beat_clicked.connect(self._toggle_beat)
        timeline.selection.moved.connect(self.tools.show_span)
        self._stage.addWidget(timeline)
        return timeline

    def _show_filled(self, share: float) -> None:
        self._filling.show_share(share)
        self._filling.setVisible(share < 1)

    def _renew_timeline(self) -> None:
        old = self.timeline
        old.stop()
        old.hide()
        old.deleteLater()
        self.timeline = self._new_timeline()
        self.timeline.zoom_to(*old.visible())
        self.timeline.selection.select(old.selection.span if self._is_selecting() else None)
        self._follow_playback()

    def _is_selecting(self) -> bool:
        return self.correct.isChecked() and not self.tools.beats.isChecked()

    def _follow_mode(self) -> None:
        correcting = self.correct.isChecked()
        self.tools.beats.setChecked(beats := correcting and self.tools.beats.isChecked())
        count = len(self._session.corrections)
        self.correct.setText(
            counted(count, "correction") if count and not correcting else "Correct"
        )
        self._tool_card.setVisible(correcting)
        self.side.show_log(correcting)
        self._tips.setText(_TIPS[correcting, beats])
        if beats != self.timeline.is_for_beats:
            self._renew_timeline()
        start_s, end_s = self.timeline.visible()
        if beats and end_s - start_s > _BEATS_VIEW_S:
            first_s = max(start_s, self.playback.playhead_s - 1)
            self.timeline.zoom_to(first_s, first_s + _BEATS_VIEW_S)
        third_s = (end_s - start_s) / 3
        middle = self._step_span() or (start_s + third_s, end_s - third_s)
        self.timeline.selection.select(middle if self._is_selecting() else None)
        self.tools.show_span(middle)

    def _step_span(self) -> Span | None:
        step = self.side.step
        return (step.start_s, step.end_s or self._session.end_s()) if step else None

    def _zoom_to_step(self) -> None:
        self.tools.show_step(self.side.step)
        if span := self._step_span():
            margin_s = max(3, (span[1] - span[0]) / 8 * self._is_selecting())
            self.timeline.zoom_to(span[0] - margin_s, span[1] + margin_s)
            self.playback.move_to(span[0])
            self._follow_mode()

    def _toggle_beat(self, time_s: float, within_s: float) -> None:
        assert self.timeline.beats
        beats_s = self.timeline.beats.times_s
        self.tools.do(partial(self._corrector.toggle_beat, time_s, beats_s, within_s))

    def _show_corrected(self) -> None:
        self.side.reload()
        self.tools.show_step(self.side.step)
        self.scoring.reload()
        self.timeline.reload()

    def _show_scores(self) -> None:
        self.timeline.show_scores(self.scoring.scores, self.scoring.heart_rates)

    def _follow_playback(self) -> None:
        playing, playhead_s = self.playback.playing, self.playback.playhead_s
        start_s, end_s = self.timeline.visible()
        if playing and not start_s <= playhead_s <= end_s:
            self.timeline.zoom_to(playhead_s, playhead_s + end_s - start_s)
        words = f"{'Pause' if playing else 'Play'}  ·  Space"
        self.play.setText(words if self.play.isEnabled() else "No audio")
        self._position.setText(minutes(playhead_s))
        self.timeline.show_playhead(playhead_s)

    def _ask_to_redact(self, span: Span) -> None:
        dialog = RedactDialog(self._session.path, span, lambda: self.scoring.tasks.busy, self)
        dialog.beginning.connect(self._let_go)
        dialog.ended.connect(
            lambda news: QTimer.singleShot(1, self, partial(self.rewritten.emit, news))
        )
        dialog.open()

    def _let_go(self) -> None:
        self.playback.close()
        self.scoring.stop()
        self.timeline.stop()
        self._session.close()
