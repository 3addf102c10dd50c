"""Listening to one recording's turns, and correcting them."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QTimer, Signal
from PySide6.QtGui import QHideEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import QLineEdit, QPushButton, QWidget

from acquisition.playback import Player
from gui.annotation.canvas import TurnCanvas
from gui.look.task_bar import TaskBar
from gui.look.widgets import column, fill, label, mouse_button, row
from gui.plots.lanes import time_label
from study.annotation.records import Turn
from study.annotation.track_files import Picture
from workflows.annotation.editing import TurnEditor

_TIPS = (
    "← → go from turn to turn. Drag a turn or its edge; drag in a gap to draw one. Scroll or press"
    " + − to zoom. 1 to 9 pick a speaker already named."
)


class EditorPanel(QWidget):
    changed = Signal()
    _playback_failed = Signal(str)

    def __init__(self, tasks: TaskBar, keys_of: QWidget) -> None:
        """Its keys work wherever the focus is in `keys_of`."""
        super().__init__()
        self._tasks, self._keys_of = tasks, keys_of
        self.editor: TurnEditor | None = None
        self._player = Player(self._playback_failed.emit)
        self._playback_failed.connect(self._show_problem)
        self._played_from_s = self._cursor_before_s = 0.0
        self._follower = QTimer(self, interval=30)
        self._follower.timeout.connect(self._follow_playback)
        self.canvas = canvas = TurnCanvas()
        canvas.pointed.connect(self._pointed)
        canvas.dragged.connect(self._dragged)
        self.setFocusProxy(canvas)

        self._about = label(role="heading")
        self.speaker = QLineEdit(placeholderText="Speaker  ·  N", maxLength=60)
        self.speaker.editingFinished.connect(self._name_was_typed)
        self._play = self._button("Play", "Space", self._toggle_playback)
        self._release = self._button("Release", "V", self._release_or_hold)
        self._drop = self._button("Drop", "Del", partial(self._edit, TurnEditor.drop_or_keep))
        self._rename = mouse_button("Rename in all turns", self._rename_everywhere)
        split = self._button("Split", "S", self._split)
        merge = self._button(
            "Merge with next", "M", partial(self._edit, TurnEditor.merge_with_next)
        )
        self._for_a_turn = self.speaker, self._rename, split, merge, self._drop, self._release
        undo = self._button("Undo", "Ctrl+Z", partial(self._change, TurnEditor.undo))
        redo = self._button("Redo", "Ctrl+Y", partial(self._change, TurnEditor.redo))
        keys: dict[str, Callable[[], object]] = {
            "Left": partial(self._step, -1),
            "Right": partial(self._step, 1),
            "Backspace": self._drop.click,
            "Ctrl+Shift+Z": redo.click,
            "N": self._begin_naming,
            **dict.fromkeys("+=", partial(self._zoom, 0.5)),
            "-": partial(self._zoom, 2),
            **{str(digit): partial(self._pick_speaker, digit - 1) for digit in range(1, 10)},
        }
        for key, action in keys.items():
            self._bind(key, action)

        top = row(self._about, 1, self.speaker, self._rename, self._release)
        tools = row(self._play, split, merge, self._drop, 1, undo, redo, gap=6)
        tips = label(_TIPS, "small", wrap=True)
        fill(self, column(top, (canvas, 1), canvas.scroll_bar, tools, tips, gap=6))

    def show_editor(self, editor: TurnEditor, picture: Picture | None) -> None:
        self._stop_playback()
        self.editor = editor
        self.canvas.show_track(editor.track, picture)
        self._play.setEnabled(picture is not None)
        self._show_turns()
        held = (turn for turn in editor.turns if turn.withheld and not turn.dropped)
        self._go_to(next(held, editor.turns[0] if editor.turns else None))

    def hideEvent(self, event: QHideEvent) -> None:
        self._stop_playback()
        self._player.close()

    def _button(self, text: str, key: str, action: Callable[[], object]) -> QPushButton:
        widget = mouse_button(f"{text}  ·  {key}", action)
        self._bind(key, widget.click)
        return widget

    def _bind(self, key: str, action: Callable[[], object]) -> None:
        shortcut = QShortcut(QKeySequence(key), self._keys_of, action)
        shortcut.setAutoRepeat(key in ("Left", "Right"))

    def _change(self, change: Callable[..., Turn | None], *arguments: object) -> None:
        if self.editor:
            with self._tasks.catching():
                turn = change(self.editor, *arguments)
                self._show_turns()
                self._select(turn)
                if turn:
                    self.canvas.bring_into_view(turn.start_s, turn.start_s)
                self.changed.emit()

    def _edit(self, change: Callable[..., Turn], *arguments: object) -> None:
        if turn := self.canvas.selected:
            self._change(change, turn, *arguments)

    def _split(self) -> None:
        self._edit(TurnEditor.split, self.canvas.cursor_s)

    def _dragged(self, old: Turn | None, new: Turn) -> None:
        if old:
            self._change(TurnEditor.move, old, new.start_s, new.end_s)
        else:
            self._change(TurnEditor.add, new.start_s, new.end_s, new.channel)

    def _begin_naming(self) -> None:
        self.speaker.setFocus()
        self.speaker.selectAll()

    def _name_was_typed(self) -> None:
        if self.speaker.isModified():
            self._edit(TurnEditor.name_speaker, self.speaker.text(), False)
        if self.speaker.hasFocus():
            self.canvas.setFocus()

    def _rename_everywhere(self) -> None:
        self._edit(TurnEditor.name_speaker, self.speaker.text(), True)
        self.canvas.setFocus()

    def _pick_speaker(self, index: int) -> None:
        for name in self.editor.speakers()[index : index + 1] if self.editor else ():
            self._edit(TurnEditor.name_speaker, name, False)

    def _release_or_hold(self) -> None:
        """A release leads on to the next held turn, and plays it."""
        self._edit(TurnEditor.release_or_hold)
        if self.editor and (turn := self.canvas.selected) and not turn.withheld:
            later = self.editor.turns[self.editor.turns.index(turn) :]
            if held := next((t for t in later if t.withheld and not t.dropped), None):
                self._go_to(held)
                self._play.click()

    def _step(self, direction: int) -> None:
        if not (self.editor and (turns := self.editor.turns)):
            return
        if self.canvas.selected:
            index = turns.index(self.canvas.selected) + direction
        else:
            index = sum(turn.start_s < self.canvas.cursor_s for turn in turns) + min(0, direction)
        self._go_to(turns[min(max(0, index), len(turns) - 1)])

    def _zoom(self, factor: float) -> None:
        self.canvas.zoom(factor, self.canvas.cursor_s)

    def _go_to(self, turn: Turn | None) -> None:
        self._stop_playback()
        if turn:
            self.canvas.cursor_s, self.canvas.cursor_channel = turn.start_s, turn.channel
            self.canvas.bring_into_view(turn.start_s, turn.end_s)
        self._select(turn)

    def _pointed(self, turn: Turn | None) -> None:
        self._player.stop()
        self._cursor_before_s = self.canvas.cursor_s
        self._select(turn)

    def _show_turns(self) -> None:
        assert self.editor
        self.canvas.show_turns(self.editor.turns, self.editor.speakers())

    def _select(self, turn: Turn | None) -> None:
        assert self.editor
        self.canvas.selected, turns = turn, self.editor.turns
        self.canvas.update()
        for widget in self._for_a_turn:
            widget.setEnabled(turn is not None)
        self.speaker.setText(turn.speaker if turn else "")
        self._drop.setText(f"{'Keep' if turn and turn.dropped else 'Drop'}  ·  Del")
        self._release.setText(f"{'Release' if turn and turn.withheld else 'Hold back'}  ·  V")
        about = "No turn is selected" if turns else "No speech was found"
        if turn:
            about = f"Turn {turns.index(turn) + 1:,} of {len(turns):,}"
            about += f"  ·  {time_label(turn.start_s, 0.01)}  ·  {turn.length_s:.1f} s"
        self._about.setText(about)

    def _toggle_playback(self) -> None:
        """From the cursor to the end of the selected turn, or of the recording. Stopping it leaves
        the cursor where it is, ready for a split."""
        canvas, turn = self.canvas, self.canvas.selected
        if self._player.playing:
            self._cursor_before_s = canvas.cursor_s
            self._stop_playback()
        elif self.editor:
            if turn and not turn.start_s <= canvas.cursor_s < turn.end_s:
                canvas.cursor_s = turn.start_s
            self._played_from_s = self._cursor_before_s = canvas.cursor_s
            end_s = turn.end_s if turn else self.editor.track.length_s
            self._player.play(self.editor.sound(canvas.cursor_channel, canvas.cursor_s, end_s))
            self._play.setText("Stop  ·  Space")
            self._follower.start()

    def _follow_playback(self) -> None:
        if not self._player.playing:
            self._stop_playback()
            return
        self.canvas.cursor_s = time_s = self._played_from_s + self._player.played_s
        self.canvas.bring_into_view(time_s, time_s)

    def _stop_playback(self) -> None:
        self._player.stop()
        if self._follower.isActive():
            self._follower.stop()
            self.canvas.cursor_s = self._cursor_before_s
            self.canvas.update()
        self._play.setText("Play  ·  Space")

    def _show_problem(self, message: str) -> None:
        self._tasks.tell(message, "danger")
