"""Rating one turn after another."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QHideEvent, QKeyEvent, QWheelEvent
from PySide6.QtWidgets import QCheckBox, QMenu, QProgressBar, QPushButton, QStackedWidget, QWidget

from acquisition.playback import Player
from gui.annotator.trace_view import TraceView
from gui.annotator.wording import closing_words, heading, instruction, play_words
from gui.look.dial import Dial
from gui.look.top_bar import back_link, top_bar
from gui.look.widgets import banner, card, column, fill, label, mouse_button, row, show_text
from study.errors import StresslabError
from workflows.annotation.desk import FLAGS, Desk
from workflows.annotation.worklist import Worklist

Key = Qt.Key
_SEEK_S = 0.5


class RatingScreen(QWidget):
    left = Signal()
    guidelines_wanted = Signal()
    _playback_failed = Signal(str)

    def __init__(self, worklist: Worklist, save_ratings: Callable[[], Path | None] | None) -> None:
        """`save_ratings` is given for a pack, and writes the file to send back."""
        super().__init__()
        self._player = Player(self._playback_failed.emit)
        self._playback_failed.connect(self._show_problem)
        self.desk = desk = Desk(worklist, self._player)
        self._save_ratings = save_ratings
        self._frames = QTimer(self, interval=25)
        self._frames.timeout.connect(self._follow)

        self.dial = Dial(desk.scale, desk.resting_value)
        self.dial.moved.connect(self._dial_moved)
        self.view = TraceView(desk)
        self.view.pointed.connect(self._pointed)
        self._heading, self._instruction = label(role="title"), label(role="speech", wrap=True)
        self._progress = QProgressBar(textVisible=False)
        self.banner = banner()
        self._closing = label(role="speech", wrap=True)
        self._closing.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._middle = QStackedWidget()
        self._middle.addWidget(card(row((self.view, 1), self.dial), 8))
        self._middle.addWidget(card(column(self._closing)))
        self.setFocusProxy(self.dial)

        self._play = self._button("", desk.play_or_pause)
        self._again = self._button("Rate again  ·  R", desk.rate_again)
        self._undo = self._button("Undo  ·  Z", desk.undo)
        self._flag = self._button("Flag  ·  F", self._offer_flags)
        self._skip = self._button("Skip the practice", desk.skip_practice)
        self._next = self._button("Next  ·  Enter", self._confirm, "primary")
        self._send = self._button("Save the file to send back…", self._send_back)
        self._guidelines = self._button("Guidelines  ·  G", self.guidelines_wanted.emit)
        self.at_once = QCheckBox("Play each turn at once")
        self.at_once.setChecked(True)
        self.at_once.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._flags = QMenu(self)
        for number, reason in enumerate(FLAGS, start=1):
            self._flags.addAction(f"&{number}   {reason}", partial(self._do, self._flag_as, reason))

        leave = back_link("Leave", self.left.emit)
        leave.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # Space plays
        who = label(worklist.annotator.name, "muted")
        top = top_bar(leave, self._heading, who, 1, self._send, self._guidelines)
        keys = self._play, self._again, self._undo, self._flag, self._skip
        bottom = row(*keys, 1, self.at_once, self._next)
        content = column(
            top, self._progress, self._instruction, self.banner, (self._middle, 1), bottom
        )
        fill(self, content, 12)
        self._send.setVisible(save_ratings is not None)
        self._show_state()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        buttons = {
            Key.Key_Space: self._play,
            Key.Key_R: self._again,
            Key.Key_Z: self._undo,
            Key.Key_Backspace: self._undo,
            Key.Key_F: self._flag,
            Key.Key_G: self._guidelines,
            Key.Key_Return: self._next,
            Key.Key_Enter: self._next,
        }
        self._follow()  # so that a key pressed just as the sound ends meets the new stage
        steps_s = {Key.Key_Left.value: -_SEEK_S, Key.Key_Right.value: _SEEK_S}
        if step_s := steps_s.get(event.key()):
            self._do(self.desk.seek, self.desk.position_s + step_s)
        elif not event.isAutoRepeat():
            for key, pressed in buttons.items():
                if key.value == event.key():
                    pressed.click()

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.dial.wheelEvent(event)

    def hideEvent(self, event: QHideEvent) -> None:
        self._do(self.desk.stop)
        self._player.close()

    def _button(self, text: str, action: Callable[[], object], role: str = "") -> QPushButton:
        return mouse_button(text, partial(self._do, action), role)

    def _do(self, action: Callable[..., object], *arguments: object) -> None:
        show_text(self.banner, "")
        try:
            action(*arguments)
        except StresslabError as error:
            self._show_problem(str(error))
        self._show_state()

    def _follow(self) -> None:
        try:
            self.desk.follow()
        except StresslabError as error:
            self._show_problem(str(error))
        if self._shown == (self.desk.stage, self.desk.playing):
            self.view.update()
        else:
            self._show_state()

    def _dial_moved(self, value: float) -> None:
        self.desk.move_dial(value)
        self._next.setEnabled(self.desk.can_confirm)

    def _pointed(self, time_s: float, share: float) -> None:
        if self.desk.stage in ("rating", "tail"):
            self.dial.move_to(share)
        else:
            self._do(self.desk.seek, time_s)

    def _confirm(self) -> None:
        was_practice = self.desk.practising
        if self.desk.confirm() and not was_practice:
            self._start_next()

    def _offer_flags(self) -> None:
        self.desk.stop()
        corner = self._flag.mapToGlobal(self._flag.rect().topLeft())
        corner.setY(corner.y() - self._flags.sizeHint().height())
        self._flags.popup(corner)

    def _flag_as(self, reason: str) -> None:
        self.desk.flag(reason)
        self._start_next()

    def _start_next(self) -> None:
        if self.at_once.isChecked() and self.desk.stage == "ready":
            self.desk.play_or_pause()

    def _send_back(self) -> None:
        self.desk.stop()
        if self._save_ratings and (path := self._save_ratings()):
            show_text(self.banner, f"Saved as {path}. Send that file to the study.", "good")

    def _show_problem(self, message: str) -> None:
        show_text(self.banner, message, "danger")

    def _show_state(self) -> None:
        desk, stage = self.desk, self.desk.stage
        self._shown = stage, desk.playing
        done, total = desk.progress
        self._progress.setRange(0, max(1, total))
        self._progress.setValue(done)
        self._heading.setText(heading(desk))
        self._instruction.setText(instruction(desk))
        self._closing.setText(closing_words(total, by_pack=self._save_ratings is not None))
        self._middle.setCurrentIndex(stage == "finished")
        self._play.setText(f"{play_words(desk)}  ·  Space")
        self._play.setEnabled(stage not in ("silent", "finished"))
        self._again.setEnabled(self._play.isEnabled())
        self._flag.setEnabled(stage != "finished" and not desk.practising)
        self._flag.setVisible(not desk.practising)
        self._skip.setVisible(desk.practising and stage != "scoring")
        self._next.setEnabled(desk.can_confirm)
        self.dial.show_value(desk.dial)
        self.view.update()
        self.setFocusProxy(None if stage == "finished" else self.dial)  # type: ignore[arg-type]
        if self.isVisible():
            self.setFocus()
        if desk.playing:
            self._frames.start()
        else:
            self._frames.stop()
