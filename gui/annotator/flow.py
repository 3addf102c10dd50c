"""From the door, by way of the guidelines, to the turns."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QStackedLayout, QWidget

from gui.annotator.doors import NameDoor, PassphraseDoor
from gui.annotator.guidelines import GuidelinesPage
from gui.annotator.screen import RatingScreen
from gui.look.file_dialogs import ask_where_to_save
from gui.look.stepwise import paint_next_turn
from study.annotation.pack import RATINGS_SUFFIX, Pack, find_pack
from study.errors import StresslabError
from study.text import file_name
from workflows.annotation.loose_files import project_of
from workflows.annotation.packs import worklist_in
from workflows.annotation.worklist import Worklist


class AnnotatorFlow(QWidget):
    left = Signal()

    def __init__(self, source: Path) -> None:
        """Raises StresslabError unless the source is a pack, or a study with turns."""
        self.door = (
            NameDoor(project_of(source)) if source.is_dir() else PassphraseDoor(find_pack(source))
        )
        super().__init__()
        self.setProperty("annotator", True)
        self._source = source
        self.rating: RatingScreen | None = None
        self._pages = QStackedLayout(self)
        self._pages.addWidget(self.door)
        self.setFocusProxy(self.door)
        self.door.left.connect(self.left)
        self.door.entered.connect(self._enter)

    def _enter(self, opened: Worklist | Pack) -> None:
        try:
            worklist = worklist_in(opened) if isinstance(opened, Pack) else opened
            send = (
                partial(self._save_ratings, opened, worklist) if isinstance(opened, Pack) else None
            )
            self.rating = rating = RatingScreen(worklist, send)
        except StresslabError as error:
            self.door.show_problem(str(error))
            return
        guidelines = GuidelinesPage(worklist.brief)
        guidelines.read.connect(partial(self._show, rating))
        rating.guidelines_wanted.connect(partial(self._show, guidelines))
        rating.left.connect(self._leave_rating)
        for page in (rating, guidelines):
            self._pages.addWidget(page)
        self.window().setWindowTitle(f"{worklist.annotator.name} is rating – Stresslab")
        self._show(rating if rating.desk.progress[0] else guidelines)

    def _leave_rating(self) -> None:
        self.window().setWindowTitle("Stresslab")
        self._show(self.door)
        self.rating = None
        while page := self._pages.widget(1):
            self._pages.removeWidget(page)
            page.deleteLater()

    def _show(self, page: QWidget) -> None:
        paint_next_turn(self)
        self._pages.setCurrentWidget(page)
        self.setFocusProxy(page)
        page.setFocus()

    def _save_ratings(self, pack: Pack, worklist: Worklist) -> Path | None:
        name = file_name(worklist.annotator.name) + RATINGS_SUFFIX
        if path := ask_where_to_save(
            self, "Save the file to send back", self._source.with_name(name)
        ):
            pack.write_ratings(path, worklist.log.everything())
        return path
