"""A study's annotation, as four steps."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QHideEvent
from PySide6.QtWidgets import QStackedWidget, QWidget

from gui.annotation.assign import AssignPage
from gui.annotation.brief import BriefPage
from gui.annotation.intake import Intake
from gui.annotation.prepare import PreparePage
from gui.annotation.results import ResultsPage
from gui.look.task_bar import TaskBar
from gui.look.widgets import button, column, fill, label, mouse_button, row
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
        self._pages: dict[str, _Page] = {
            "1  Prepare": PreparePage(project, tasks, intake),
            "2  Guidelines": BriefPage(project, tasks),
            "3  Assign": AssignPage(project, tasks, intake),
            "4  Results": ResultsPage(project, tasks),
        }
        self._stack = QStackedWidget()
        self._tabs = {
            name: mouse_button(name, partial(self._open, name), "tab") for name in self._pages
        }
        for name, page in self._pages.items():
            self._stack.addWidget(page)
            self._tabs[name].setCheckable(True)
        rate = mouse_button("Annotator mode", partial(self.annotate.emit, study.folder))
        top = row(label("Annotation", "title"), 1, *self._tabs.values(), 1, rate)
        bottom = row(button(f"‹ {study.name}", self.left.emit, "link"), (tasks, 1), gap=24)
        fill(self, column(top, (self._stack, 1), bottom, gap=8), 12)
        self._open("1  Prepare")

    @property
    def page(self) -> _Page:
        return list(self._pages.values())[self._stack.currentIndex()]

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(any(url.isLocalFile() for url in event.mimeData().urls()))

    def dropEvent(self, event: QDropEvent) -> None:
        urls = event.mimeData().urls()
        self.intake.take([Path(url.toLocalFile()) for url in urls if url.isLocalFile()])

    def hideEvent(self, event: QHideEvent) -> None:
        if not event.spontaneous():  # it is being left, not minimised
            self.tasks.cancel()

    def _open(self, name: str) -> None:
        for other, tab in self._tabs.items():
            tab.setChecked(other == name)
        self._stack.setCurrentWidget(self._pages[name])
        self._reload()
        self.setFocusProxy(self.page)
        self.page.setFocus()

    def _reload(self) -> None:
        with self.tasks.catching():
            self.page.reload()
