"""The menu bar. docs/keys.md lists its shortcuts."""

from collections.abc import Callable
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, get_args

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMenu, QWidget

from gui.help.about import AboutDialog
from gui.help.manual import ManualWindow
from gui.home import starting
from gui.home.screen import HomeScreen
from gui.look.file_dialogs import open_outside
from gui.overview.screen import OverviewScreen
from gui.session.keys import KeyRouter
from study.error_log import error_log_path
from study.folder import is_study
from study.preferences import Appearance
from workflows.manual import CONTENTS, KEY_SHEET

if TYPE_CHECKING:
    from gui.main_window import MainWindow


class Menus(QObject):
    """Put away during a session, when the keys are the supervisor's and the participant's."""

    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        self._window, self._bar = window, window.menuBar()
        self._add_file_menu()
        self._study = self._add_study_menu()
        self._add_view_menu()
        self._add_help_menu()
        window.page_changed.connect(self._follow_page)

    @cached_property
    def manual(self) -> ManualWindow:
        manual = ManualWindow(self._window)
        KeyRouter(self._window.press_in_session, manual).listen_to(manual)
        return manual

    def show_manual(self) -> None:
        self.manual.open_page(CONTENTS)

    def _add_file_menu(self) -> None:
        menu, window = self._bar.addMenu("&File"), self._window
        _add(menu, "&New study…", partial(self._start, starting.new_study), "Ctrl+Shift+N")
        _add(menu, "&Open a study…", partial(self._start, starting.existing_study), "Ctrl+O")
        self._recent = menu.addMenu("Open &recent")
        _add(menu, "Open a &pack…", partial(self._start, starting.pack))
        _add(menu, "Restore from a &backup…", partial(self._start, starting.backup))
        menu.addSeparator()
        self._close = _add(menu, "&Close the study", self._going(window.show_home), "Ctrl+W")
        quitting = _anywhere(_add(menu, "&Quit", window.close, "Ctrl+Q"))
        quitting.setMenuRole(QAction.MenuRole.QuitRole)

    def _add_study_menu(self) -> QMenu:
        menu, window = self._bar.addMenu("&Study"), self._window
        _add(menu, "&New session", partial(self._visit, "SetupScreen", window.show_setup), "Ctrl+N")
        menu.addSeparator()
        screens: dict[str, Callable[[], object]] = {
            "Overview": window.show_overview,
            "Protocols": window.show_protocols,
            "Annotation": window.show_annotation,
            "Models": window.show_models,
            "Field": window.show_field,
        }
        for number, (name, show) in enumerate(screens.items(), start=1):
            _add(menu, f"&{name}", partial(self._visit, f"{name}Screen", show), f"Ctrl+{number}")
        menu.addSeparator()
        _add(menu, "&Import files…", self._in_overview(OverviewScreen.import_files), "Ctrl+I")
        _add(menu, "Import a fol&der…", self._in_overview(OverviewScreen.import_folder))
        _add(menu, "&Export…", self._in_overview(OverviewScreen.export), "Ctrl+E")
        _add(menu, "&Report…", self._in_overview(OverviewScreen.report))
        _add(menu, "&Back up…", self._in_overview(OverviewScreen.back_up))
        menu.addSeparator()
        _add(menu, "Show the study’s fo&lder", self._show_folder)
        _add(menu, "&Settings…", self._in_overview(OverviewScreen.edit_settings), "Ctrl+,")
        return menu

    def _add_view_menu(self) -> None:
        menu, window, colours = self._bar.addMenu("&View"), self._window, QActionGroup(self)
        for name in get_args(Appearance):
            action = _add(
                menu, f"&{name.capitalize()} colours", partial(window.set_appearance, name)
            )
            action.setCheckable(True)
            colours.addAction(action).setChecked(name == window.preferences.appearance)

    def _add_help_menu(self) -> None:
        menu = self._bar.addMenu("&Help")
        _anywhere(_add(menu, "&Manual", self.show_manual, "F1"))
        _anywhere(_add(menu, "&Keys", lambda: self.manual.open_page(KEY_SHEET), "Ctrl+K"))
        _add(menu, "Show the error &log", lambda: open_outside(error_log_path()))
        about = _add(menu, "&About Stresslab", lambda: AboutDialog(self._window).open())
        about.setMenuRole(QAction.MenuRole.AboutRole)

    def _follow_page(self) -> None:
        window = self._window
        in_session = bool(window.page and window.page.property("session"))
        self._bar.setVisible(not in_session)
        for menu in self._bar.findChildren(QMenu):
            for action in (menu.menuAction(), *menu.actions()):
                needs_study = menu is self._study or action is self._close
                action.setEnabled(not in_session and not (needs_study and window.study is None))
        self._recent.clear()
        for folder in filter(is_study, window.preferences.recent_studies):
            opening = self._at_home(partial(starting.opening, folder))
            _add(self._recent, f"{folder.name}  ·  {folder.parent}".replace("&", "&&"), opening)
        self._recent.setEnabled(not (in_session or self._recent.isEmpty()))

    def _show_folder(self) -> None:
        assert self._window.study
        open_outside(self._window.study.folder)

    def _visit(self, screen: str, show: Callable[[], object]) -> None:
        """By its class's name, since the class may not be loaded yet."""
        if type(self._window.page).__name__ != screen:
            self._window.leave_for(show)

    def _going(self, show: Callable[[], object]) -> Callable[[], None]:
        return partial(self._window.leave_for, show)

    def _start(self, ask: Callable[[QWidget], starting.Start | None]) -> None:
        if start := ask(self._window):
            self._at_home(start)()

    def _at_home(self, do: Callable[[HomeScreen], object]) -> Callable[[], None]:
        return self._on(HomeScreen, self._window.show_home, do)

    def _in_overview(self, do: Callable[[OverviewScreen], object]) -> Callable[[], None]:
        return self._on(OverviewScreen, self._window.show_overview, do)

    def _on(
        self, kind: type, show: Callable[[], None], do: Callable[[Any], object]
    ) -> Callable[[], None]:
        def go() -> None:
            if not isinstance(self._window.page, kind):
                show()
            do(self._window.page)

        return self._going(go)


def _add(menu: QMenu, text: str, do: Callable[[], object], keys: str = "") -> QAction:
    action = menu.addAction(text)
    action.setShortcut(QKeySequence(keys))
    action.setMenuRole(QAction.MenuRole.NoRole)  # or macOS would move some by their words
    action.triggered.connect(lambda: do())
    return action


def _anywhere(action: QAction) -> QAction:
    """In the manual's window too."""
    action.setShortcutContext(Qt.ShortcutContext.ApplicationShortcut)
    return action
