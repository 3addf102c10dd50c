"""The supervisor's window, and the way from each screen to the next."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QCloseEvent, QGuiApplication, QKeyEvent, QResizeEvent
from PySide6.QtWidgets import QApplication, QMainWindow, QMessageBox, QStackedLayout, QWidget

from gui.home.screen import HomeScreen
from gui.look.theme import apply_look
from gui.look.widgets import show_text
from gui.overview.cut_off import CutOffSessions
from gui.overview.screen import OverviewScreen
from gui.review.screen import ReviewScreen
from gui.session.flow import SessionFlow
from gui.session.keys import SUPERVISOR_KEYS, KeyRouter
from gui.setup.screen import SetupScreen
from study.errors import StresslabError
from study.folder import EMERGENCY_INSTRUCTIONS, Study
from study.live import LiveSession
from study.preferences import Preferences
from workflows.conduct import Sitting, start_recording
from workflows.recording import RunningRecording


class MainWindow(QMainWindow):
    def __init__(self, preferences: Preferences) -> None:
        super().__init__()
        self._preferences = preferences
        self.study: Study | None = None
        self.setMinimumSize(1024, 600)
        self.setCentralWidget(holder := QWidget())
        self._pages = QStackedLayout(holder)
        self._pages.setSizeConstraint(QStackedLayout.SizeConstraint.SetNoConstraint)
        KeyRouter(self._press, self).listen_to(self)
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._restyle)
        self._restyle()

    @property
    def page(self) -> QWidget | None:
        return self._pages.currentWidget()

    def show_home(self) -> None:
        self.study = None
        self.setWindowTitle("Stresslab")
        home = HomeScreen(self._preferences)
        home.opened.connect(self.open_study)
        home.annotate.connect(self._try_annotating)
        home.appearance_changed.connect(self._restyle)
        self._offer(home.cut_off)
        self._show(home)

    def open_study(self, study: Study, *, remember: bool = True) -> None:
        self.study = study
        self.setWindowTitle(f"{study.name} – Stresslab")
        if remember:
            self._preferences.remember(study.folder)
        self.show_overview()

    def show_overview(self) -> None:
        assert self.study
        overview = OverviewScreen(self.study)
        overview.left.connect(self.show_home)
        overview.new_session.connect(self.show_setup)
        overview.annotation.connect(self.show_annotation)
        overview.models.connect(self.show_models)
        overview.protocols.connect(self.show_protocols)
        overview.field.connect(self.show_field)
        overview.review.connect(self.show_review)
        overview.changed.connect(self.show_overview)
        self._offer(overview.cut_off)
        self._show(overview)

    def show_setup(self) -> SetupScreen:
        assert self.study
        setup = SetupScreen(self.study)
        setup.left.connect(self.show_overview)
        setup.ready.connect(self.start_session)
        self._show(setup)
        return setup

    def start_session(self, sitting: Sitting) -> None:
        """The set-up stays behind it, so that going back loses nothing that was typed."""
        setup = self.page
        assert self.study and isinstance(setup, SetupScreen)
        study, person = self.study, sitting.participant
        is_new = person is not None and study.participant(person.code) is None

        def go_back(problem: str) -> None:
            if person and is_new:
                study.forget_participant(person.code)
            self._show(setup)
            setup.show_problem(problem)

        try:
            self._run(start_recording(study, sitting), if_not_kept=go_back)
        except StresslabError as error:
            setup.show_problem(str(error))

    def pick_up(self, live: LiveSession, *, closing: bool = False) -> None:
        """Rejoin a session that was cut off, or only finish it."""
        try:
            self.open_study(Study(live.study_folder))
            if live.ticket().header.team:
                self.show_field(finishing=closing)
            else:
                self._run(RunningRecording(live, closing=closing), lambda _: self.show_overview())
        except StresslabError as error:
            self.tell("This session cannot be opened", str(error))

    def _run(self, recording: RunningRecording, if_not_kept: Callable[[str], None]) -> None:
        assert self.study

        def after(problem: str) -> None:
            if not recording.path.exists():
                if_not_kept(problem)
                return
            self.show_review(recording.path)
            if problem:
                self.tell("The session is saved, but needs attention", problem)

        flow = SessionFlow(self.study, recording)
        flow.ended.connect(after)
        self._pages.setCurrentIndex(self._pages.addWidget(flow))

    def _offer(self, cut_off: CutOffSessions) -> None:
        cut_off.rejoin.connect(self.pick_up)
        cut_off.end.connect(partial(self.pick_up, closing=True))

    def show_review(self, path: Path, news: str = "", team: Sequence[Path] = ()) -> None:
        """It leads back to the `team`'s curves, if it was opened from them."""
        assert self.study
        with_scores = not self.study.settings.hide_predictions
        try:
            review = ReviewScreen(
                path, "The watch" if team else self.study.name, with_scores=with_scores
            )
        except StresslabError as error:
            self.show_overview()
            self.tell("This session cannot be opened", str(error))
            return
        review.left.connect(partial(self.show_curves, team))
        review.rewritten.connect(partial(self.show_review, path, team=team))
        if news:
            show_text(review.banner, news, "danger" if news.startswith("▲") else "good")
        self._show(review)

    def show_field(self, *, finishing: bool = False) -> None:
        """A team that was cut off is rejoined."""
        from gui.field.screen import FieldScreen  # kept out of the app's start
        from workflows.field.watch import Watch

        assert self.study
        try:
            screen = FieldScreen(Watch(self.study, finishing=finishing))
        except StresslabError as error:
            self.tell("The team cannot be opened", str(error))
            return
        screen.left.connect(self.show_overview)
        screen.finished.connect(self.show_curves)
        self._show(screen)

    def show_curves(self, team: Sequence[Path], problem: str = "") -> None:
        """With no sessions, the overview."""
        assert self.study
        if team:
            from gui.field.curves import CurvesScreen  # kept out of the app's start

            with_scores = not self.study.settings.hide_predictions
            screen = CurvesScreen(team, self.study.name, with_scores=with_scores)
            screen.left.connect(self.show_overview)
            screen.review.connect(partial(self.show_review, team=team))
            self._show(screen)
        else:
            self.show_overview()
        if problem:
            self.tell("The watch needs attention", problem)

    def show_annotation(self) -> None:
        from gui.annotation.screen import AnnotationScreen  # kept out of the app's start

        assert self.study
        try:
            screen = AnnotationScreen(self.study)
        except StresslabError as error:
            self.tell("The annotations cannot be opened", str(error))
            return
        screen.left.connect(self.show_overview)
        screen.annotate.connect(self._try_annotating)
        self._show(screen)

    def show_models(self) -> None:
        from gui.models.screen import ModelsScreen  # kept out of the app's start

        assert self.study
        screen = ModelsScreen(self.study)
        screen.left.connect(self.show_overview)
        self._show(screen)

    def show_protocols(self) -> None:
        from gui.protocols.screen import ProtocolsScreen  # kept out of the app's start

        assert self.study
        screen = ProtocolsScreen(self.study)
        screen.left.connect(self.show_overview)
        self._show(screen)

    def annotate(self, source: Path) -> None:
        """Annotator mode, on a study or a pack. It leads back to the home screen, not the study."""
        from gui.annotator.flow import AnnotatorFlow

        flow = AnnotatorFlow(source)
        flow.left.connect(self.show_home)
        self.study = None
        self.setWindowTitle("Stresslab")
        self._show(flow)

    def _try_annotating(self, source: Path) -> None:
        try:
            self.annotate(source)
        except StresslabError as error:
            self.tell("This cannot be opened for rating", str(error))

    def tell(self, title: str, text: str) -> None:
        box = QMessageBox(QMessageBox.Icon.Warning, title, text, parent=self)
        box.setTextFormat(Qt.TextFormat.PlainText)
        box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        box.open()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._restyle()

    def closeEvent(self, event: QCloseEvent) -> None:
        """A running session is not closed on but stopped, which leads to its debrief."""
        if isinstance(self.page, SessionFlow):
            event.ignore()
            if self.page.running:
                self.page.running.command("stop")
        elif may_leave := getattr(self.page, "may_leave", None):  # a page with edits to save
            event.setAccepted(may_leave(self.close))

    def _show(self, page: QWidget) -> None:
        others = [self._pages.widget(index) for index in range(self._pages.count())]
        if page in others:
            others.remove(page)
        else:
            self._pages.addWidget(page)
        self._pages.setCurrentWidget(page)
        for other in filter(None, others):
            self._pages.removeWidget(other)
            other.deleteLater()
        page.setFocus()

    def _press(self, event: QKeyEvent) -> bool:
        if isinstance(self.page, SessionFlow) and self.page.running:
            return self.page.running.press(event)
        if event.key() != SUPERVISOR_KEYS["emergency"] or QApplication.activePopupWidget():
            return False
        if self.page and self.page.property("annotator"):  # there is no participant to attend to
            return False
        study = self.study
        self.tell(
            "Emergency", study.settings.emergency_instructions if study else EMERGENCY_INSTRUCTIONS
        )
        return True

    def _restyle(self) -> None:
        apply_look(self._preferences.appearance, self.size())
