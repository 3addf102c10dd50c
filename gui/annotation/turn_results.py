"""Every turn's score, and the chosen turn's ratings to look at and listen to."""

from contextlib import suppress

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QHideEvent, QShortcut
from PySide6.QtWidgets import QCheckBox, QWidget

from acquisition import sounds
from acquisition.playback import Player
from gui.annotation.charts import Overlay
from gui.look.rows import Rows
from gui.look.widgets import Pane, card, column, fill, label, mouse_button, row
from study.annotation.project import Project
from study.annotation.records import LONGEST_TURN_S, Scale
from study.annotation.track_files import Clip
from study.errors import StresslabError
from workflows.annotation.results import Results, TurnResult
from workflows.annotation.summary import NOTHING


class TurnResults(QWidget):
    another_wanted = Signal(set)  # of turn ids
    playback_failed = Signal(str)

    def __init__(self, project: Project) -> None:
        super().__init__()
        self._project, self._scale = project, Scale()
        self._all: list[TurnResult] = []
        self._doubtful: list[TurnResult] = []
        self._clip: Clip | None = None
        self._player = Player(self.playback_failed.emit)
        self._follower = QTimer(self, interval=30)
        self._follower.timeout.connect(self._follow_playback)
        self.table = Rows({"Turn": 0, "Raters": 4.4, "Score": 4.2, "Rate again": 12}, self._cells)
        self.table.chosen.connect(self._show_turn)
        self.setFocusProxy(self.table)
        self.only_doubtful = QCheckBox()
        self.only_doubtful.toggled.connect(self._list_turns)
        self._ask_all = mouse_button("Ask for another rating of these", self._ask_for_all, "link")
        self._ask = mouse_button("Ask for another rating", self._ask_for_one)
        self._play = mouse_button("Play  ·  Space", self._toggle_playback)
        QShortcut(
            Qt.Key.Key_Space,
            self.table,
            self._play.click,
            context=Qt.ShortcutContext.WidgetShortcut,
        )
        self._about, self.overlay = label(role="heading"), Overlay()
        turns = card(column(row(self.only_doubtful, 1, self._ask_all), self.table, gap=2), 12)
        detail = card(
            column(row((Pane(self._about), 1), self._ask, self._play), (self.overlay, 1), gap=4), 12
        )
        fill(self, row((Pane(turns), 44), (Pane(detail), 56)))

    def show_results(self, results: Results) -> None:
        self._scale, self._all = results.scale, results.turns
        self._doubtful = [result for result in results.turns if result.doubt]
        self.only_doubtful.setText(f"Only those to rate again ({len(self._doubtful):,})")
        self._ask_all.setVisible(bool(self._doubtful))
        self._list_turns()

    def hideEvent(self, event: QHideEvent) -> None:
        self._player.close()

    def _list_turns(self) -> None:
        turns = self._doubtful if self.only_doubtful.isChecked() else self._all
        self.table.show_items(turns, self.table.currentIndex().row())

    def _cells(self, result: TurnResult) -> list[str]:
        raters = len(result.rated.raters) if result.rated else 0
        score = self._scale.show(result.merged.score) if result.merged else NOTHING
        counts = (
            f"{raters} of {raters + result.awaited}" if result.awaited else str(raters or NOTHING)
        )
        return [f"{result.track.name}  ·  {result.number}", counts, score, result.doubt]

    def _show_turn(self, result: TurnResult | None) -> None:
        self._player.stop()
        self._clip = None
        if result and result.track.channels and (turn := result.turn).length_s <= LONGEST_TURN_S:
            with suppress(StresslabError):  # the ratings can be looked at without the sound
                files = self._project.files_of(turn.track)
                self._clip = files.clip(turn.channel, turn.start_s, turn.end_s)
        self._play.setEnabled(self._clip is not None)
        self._ask.setEnabled(self._clip is not None)
        self._about.setText(
            f"Turn {result.number}  ·  {result.turn.speaker}".strip(" ·") if result else ""
        )
        self.overlay.show_turn(result, self._clip, self._scale)

    def _ask_for_one(self) -> None:
        self.another_wanted.emit({self.table.current.turn.id})

    def _ask_for_all(self) -> None:
        self.another_wanted.emit({r.turn.id for r in self._doubtful if not r.awaited})

    def _toggle_playback(self) -> None:
        if self._player.playing:
            self._player.stop()
        elif self._clip:
            self._player.play(sounds.clip(*self._clip, 0, 0.1))
            self._follower.start()

    def _follow_playback(self) -> None:
        if not (playing := self._player.playing):
            self._follower.stop()
        self._play.setText(f"{'Stop' if playing else 'Play'}  ·  Space")
        self.overlay.cursor_s = self._player.played_s if playing else None
        self.overlay.update()
