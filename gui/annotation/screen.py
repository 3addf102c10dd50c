"""A study's annotation, as four steps."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import cast

from PySide6.QtCore import QTimer, Signal
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QWidget

from gui.annotation.assign import AssignPage
from gui.annotation.brief import BriefPage
from gui.annotation.intake import Intake
from gui.annotation.prepare import PreparePage
from gui.annotation.results import ResultsPage
from gui.look.dialog import may_leave_job
from gui.look.file_dialogs import dropped_paths
from gui.look.stepwise import paint_next_turn
from gui.look.tabs import Tabs
from gui.look.task_bar import TaskBar
from gui.look.top_bar import back_link, top_bar
from gui.look.widgets import column, fill, mouse_button
from study.annotation.project import Project
from study.folder import Study

_Page = PreparePage | BriefPage | AssignPage | ResultsPage


class AnnotationScreen(QWidget):
    left = Signal()
    annotate = Signal(Path)

    def __init__(self, study: Study) -> None:
        """Raises StresslabError if the project cannot be read."""
        project = Project(study.folder)
        super().__init__()
        self.setAcceptDrops(True)
        self.tasks = tasks = TaskBar()
        self.intake = intake = Intake(study, project, tasks, self)
        intake.changed.connect(self._reload)
        self._tabs = Tabs(
            {
                "1  Prepare": partial(PreparePage, project, tasks, intake),
                "2  Guidelines": partial(BriefPage, project, tasks),
                "3  Assign": partial(AssignPage, project, tasks, intake),
                "4  Results": partial(ResultsPage, project, tasks),
            }
        )
        self._tabs.opened.connect(self._open)
        rate = mouse_button("Annotator mode", partial(self.annotate.emit, study.folder))
        back = back_link(study.name, self.left.emit)
        top = top_bar(back, "Annotation", 1, *self._tabs.buttons, 1, rate)
        fill(self, column(top, (self._tabs, 1), tasks, gap=8), 12)
        QTimer.singleShot(1, self, self._open)  # reading many turns takes as long as all this

    @property
    def page(self) -> _Page:
        return cast(_Page, self._tabs.currentWidget())

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(bool(dropped_paths(event)))

    def dropEvent(self, event: QDropEvent) -> None:
        self.intake.take(dropped_paths(event))

    def may_leave(self, leave: Callable[[], object]) -> bool:
        return may_leave_job(self, self.tasks, leave)

    def _open(self) -> None:
        self._reload()
        self.setFocusProxy(self.page)
        self.page.setFocus()

    def _reload(self) -> None:
        paint_next_turn(self)
        with self.tasks.catching():
            self.page.reload()
