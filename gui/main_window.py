"""The supervisor's window, and the way from each screen to the next.

Screens are imported where they are shown, so that the window opens without them.
"""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, cast

from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QApplication

from gui.frame import Frame
from gui.home.screen import HomeScreen
from gui.look.widgets import show_text
from gui.menus import Menus
from gui.overview.cut_off import CutOffSessions
from gui.overview.screen import OverviewScreen
from gui.preloading import once_loaded
from gui.session.keys import SUPERVISOR_KEYS, KeyRouter
from study.errors import StresslabError
from study.folder import EMERGENCY_INSTRUCTIONS, Study
from study.live import LiveSession
from study.preferences import Preferences
from workflows.recording import RunningRecording

if TYPE_CHECKING:
    from gui.field.screen import FieldScreen
    from gui.setup.screen import SetupScreen
    from workflows.conduct import Sitting
    from workflows.field.watch import Watch


class MainWindow(Frame):
    def __init__(self, preferences: Preferences) -> None:
        super().__init__(preferences)
        self.study: Study | None = None
        self.demos = ExitStack()  # their scratch studies last until it is closed
        self.menus = Menus(self)
        KeyRouter(self._press, self).listen_to(self)

    def show_home(self) -> None:
        self.study = None
        self.setWindowTitle("Stresslab")
        home = HomeScreen(self.preferences)
        home.opened.connect(self.open_study)
        home.annotate.connect(self._try_annotating)
        home.demo.connect(self.show_demo)
        home.manual.connect(self.menus.show_manual)
        self._offer(home.cut_off)
        self.show_page(home)

    def open_study(self, study: Study, *, remember: bool = True) -> None:
        self.study = study
        self.setWindowTitle(f"{study.name} – Stresslab")
        if remember:
            self.preferences.remember(study.folder)
        self.show_overview()

    def stay(self) -> None:
        """The next screen was called off. One that was asked to be left has let go of its work."""
        if self.study and hasattr(self.page, "may_leave"):
            self.show_overview()

    def show_demo(self, team: Callable[[Watch], None] | None = None) -> None:
        """With `team`, it opens on the field's screen and has that fill the watch."""
        from workflows.demo import demo_study

        self.open_study(self.demos.enter_context(demo_study(self.preferences)))
        if team:
            self.show_field()
            team(cast("FieldScreen", self.page).watch)
        else:
            self.show_setup("DEMO")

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
        self.show_page(overview)

    @once_loaded("gui.setup.screen")
    def show_setup(self, code: str = "") -> None:
        from gui.setup.screen import SetupScreen

        assert self.study
        setup = SetupScreen(self.study)
        setup.left.connect(self.show_overview)
        setup.ready.connect(self.start_session)
        setup.person.code.setText(code)
        self.show_page(setup)

    @once_loaded("gui.session.flow")
    def start_session(self, sitting: Sitting) -> None:
        """The set-up stays behind it, so that going back loses nothing that was typed."""
        from workflows.conduct import start_recording

        assert self.study
        setup = cast("SetupScreen", self.page)
        study, person = self.study, sitting.participant
        is_new = person is not None and study.participant(person.code) is None

        def go_back(problem: str) -> None:
            if person and is_new:
                study.forget_participant(person.code)
            self.show_page(setup)
            setup.show_problem(problem)

        try:
            self._run(start_recording(study, sitting), if_not_kept=go_back)
        except StresslabError as error:
            setup.show_problem(str(error))

    @once_loaded("gui.session.flow")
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
        from gui.session.flow import SessionFlow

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
        self.show_page(flow, keep_others=True)

    def _offer(self, cut_off: CutOffSessions) -> None:
        cut_off.rejoin.connect(self.pick_up)
        cut_off.end.connect(partial(self.pick_up, closing=True))

    @once_loaded("gui.review.screen")
    def show_review(self, path: Path, news: str = "", team: Sequence[Path] = ()) -> None:
        """It leads back to the `team`'s curves, if it was opened from them."""
        from gui.review.screen import ReviewScreen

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
        self.show_page(review)

    @once_loaded("gui.field.screen")
    def show_field(self, *, finishing: bool = False) -> None:
        """A team that was cut off is rejoined."""
        from gui.field.screen import FieldScreen
        from workflows.field.watch import Watch

        assert self.study
        try:
            screen = FieldScreen(Watch(self.study, finishing=finishing, gradually=True))
        except StresslabError as error:
            self.tell("The team cannot be opened", str(error))
            return
        screen.left.connect(self.show_overview)
        screen.finished.connect(self.show_curves)
        self.show_page(screen)

    def show_curves(self, team: Sequence[Path], problem: str = "") -> None:
        """With no sessions, the overview."""
        assert self.study
        if team:
            from gui.field.curves import CurvesScreen

            with_scores = not self.study.settings.hide_predictions
            screen = CurvesScreen(team, self.study.name, with_scores=with_scores)
            screen.left.connect(self.show_overview)
            screen.review.connect(partial(self.show_review, team=team))
            self.show_page(screen)
        else:
            self.show_overview()
        if problem:
            self.tell("The watch needs attention", problem)

    @once_loaded("gui.annotation.screen")
    def show_annotation(self) -> None:
        from gui.annotation.screen import AnnotationScreen

        assert self.study
        try:
            screen = AnnotationScreen(self.study)
        except StresslabError as error:
            self.tell("The annotations cannot be opened", str(error))
            return
        screen.left.connect(partial(self.leave_for, self.show_overview))
        screen.annotate.connect(
            lambda source: self.leave_for(partial(self._try_annotating, source))
        )
        self.show_page(screen)

    @once_loaded("gui.models.screen")
    def show_models(self) -> None:
        from gui.models.screen import ModelsScreen

        assert self.study
        screen = ModelsScreen(self.study)
        screen.left.connect(partial(self.leave_for, self.show_overview))
        self.show_page(screen)

    @once_loaded("gui.protocols.screen")
    def show_protocols(self) -> None:
        from gui.protocols.screen import ProtocolsScreen

        assert self.study
        screen = ProtocolsScreen(self.study)
        screen.left.connect(self.show_overview)
        self.show_page(screen)

    def annotate(self, source: Path) -> None:
        """Annotator mode, on a study or a pack. It leads back to the home screen, not the study."""
        from gui.annotator.flow import AnnotatorFlow

        flow = AnnotatorFlow(source)
        flow.left.connect(self.show_home)
        self.study = None
        self.setWindowTitle("Stresslab")
        self.show_page(flow)

    @once_loaded("gui.annotator.flow")
    def _try_annotating(self, source: Path) -> None:
        try:
            self.annotate(source)
        except StresslabError as error:
            self.tell("This cannot be opened for rating", str(error))

    def press_in_session(self, event: QKeyEvent) -> bool:
        running = getattr(self.page, "running", None)
        return bool(running and running.press(event))

    def _press(self, event: QKeyEvent) -> bool:
        if getattr(self.page, "running", None):
            return self.press_in_session(event)
        if event.key() != SUPERVISOR_KEYS["emergency"] or QApplication.activePopupWidget():
            return False
        if self.page and self.page.property("annotator"):  # there is no participant to attend to
            return False
        study = self.study
        self.tell(
            "Emergency", study.settings.emergency_instructions if study else EMERGENCY_INSTRUCTIONS
        )
        return True
