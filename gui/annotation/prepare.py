"""The recordings, and the turns of the one that is chosen."""

from PySide6.QtWidgets import QStackedLayout, QWidget

from gui.annotation.editor import EditorPanel
from gui.annotation.intake import Intake
from gui.look.background import Background
from gui.look.rows import Rows
from gui.look.task_bar import TaskBar
from gui.look.widgets import Pane, card, column, empty_card, fill, label, row
from study.annotation.project import Project
from study.annotation.records import Track
from study.annotation.track_files import Picture
from workflows.annotation.cutting import picture_of
from workflows.annotation.editing import TurnEditor

_EMPTY = (
    "Add this study’s sessions, or sound files, or drop them here. They are copied into the study"
    " and cut into turns."
)


class PreparePage(QWidget):
    def __init__(self, project: Project, tasks: TaskBar, intake: Intake) -> None:
        super().__init__()
        self._project, self._tasks = project, tasks
        self._counts: dict[str, tuple[int, int]] = {}
        self._editors: dict[str, TurnEditor] = {}  # kept, so that each recording has its undo
        self._painting = Background(self)
        self._painting.done.connect(self._painted)
        self._painting.failed.connect(self._show_problem)
        self.tracks = Rows({"Recording": 0, "Turns": 3.9, "Held": 3.4}, self._cells)
        self.tracks.chosen.connect(self._open)
        self.panel = EditorPanel(tasks, self)
        self.panel.changed.connect(self._recount)
        self.setFocusProxy(self.tracks)
        side = card(
            column(row(label("Recordings", "heading"), 1, intake.add_button()), self.tracks), 10
        )
        self._pages = QStackedLayout(self)
        self._pages.addWidget(empty_card("No recordings yet", _EMPTY, intake.add_button("primary")))
        self._pages.addWidget(
            fill(QWidget(), row((Pane(side), 26), (card(column(self.panel), 12), 74)))
        )

    def reload(self) -> None:
        self._counts, tracks = self._project.turn_counts(), self._project.tracks()
        self._pages.setCurrentIndex(bool(tracks))
        self.tracks.show_items(tracks, self.tracks.currentIndex().row())
        self.tracks.setFocus()

    def _cells(self, track: Track) -> list[str]:
        turns, held = self._counts.get(track.id, (0, 0))
        return [track.name, f"{turns:,}", f"{held:,}" if held else ""]

    def _recount(self) -> None:
        if editor := self.panel.editor:
            kept = [turn for turn in editor.turns if not turn.dropped]
            self._counts[editor.track.id] = len(kept), sum(turn.withheld for turn in kept)
            self.tracks.viewport().update()

    def _open(self, track: Track | None) -> None:
        if track is None:
            return
        with self._tasks.catching():
            editor = TurnEditor(self._project, track, self._editors.get(track.id))
            self._editors[track.id] = editor
            self.panel.show_editor(editor, picture := self._project.files_of(track.id).picture())
            if picture is None:
                self._painting.start(lambda: (track, picture_of(self._project, track)))

    def _painted(self, result: tuple[Track, Picture]) -> None:
        if result[0] == self.tracks.current:
            self._open(result[0])

    def _show_problem(self, message: str) -> None:
        self._tasks.tell(message, "caution")
