"""A window that shows one page at a time, in the chosen colours.

A page may define `may_leave(then)`, to put off being left, and `show_error(error)`, if a dialog
must not cover it.
"""

from collections.abc import Callable

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QCloseEvent, QGuiApplication, QResizeEvent
from PySide6.QtWidgets import QMainWindow, QMessageBox, QStackedLayout, QWidget

from gui.garbage import collect_after_a_screen
from gui.help.error_dialog import ErrorDialog
from gui.look.stepwise import paint_next_turn
from gui.look.theme import apply_look
from study.preferences import Appearance, Preferences

_PAINTING_MS = 100  # the new page is painted before the old one is taken apart


class Frame(QMainWindow):
    page_changed = Signal()
    error_raised = Signal(object)  # from any thread

    def __init__(self, preferences: Preferences) -> None:
        super().__init__()
        self.preferences = preferences
        self.setMinimumSize(1024, 600)
        self.setCentralWidget(holder := QWidget())
        self._pages = QStackedLayout(holder)
        self._pages.setSizeConstraint(QStackedLayout.SizeConstraint.SetNoConstraint)
        # Queued, since the error may have come in the middle of painting.
        self.error_raised.connect(self._show_error, Qt.ConnectionType.QueuedConnection)
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._restyle)
        self._restyle()

    @property
    def page(self) -> QWidget | None:
        return self._pages.currentWidget()

    def show_page(self, page: QWidget, *, keep_others: bool = False) -> None:
        paint_next_turn(self)
        others = [self._pages.widget(index) for index in range(self._pages.count())]
        if page in others:
            others.remove(page)
        else:
            self._pages.addWidget(page)
        self._pages.setCurrentWidget(page)
        for other in () if keep_others else filter(None, others):
            self._pages.removeWidget(other)
            QTimer.singleShot(_PAINTING_MS, other, other.deleteLater)
        QTimer.singleShot(3 * _PAINTING_MS, page, collect_after_a_screen)
        page.setFocus()
        self.page_changed.emit()

    def leave_for(self, go: Callable[[], object]) -> None:
        if self._may_leave(lambda: self.leave_for(go)):
            go()

    def set_appearance(self, appearance: Appearance) -> None:
        self.preferences.appearance = appearance
        self.preferences.save()
        self._restyle()

    def tell(self, title: str, text: str) -> None:
        box = QMessageBox(QMessageBox.Icon.Warning, title, text, parent=self)
        box.setTextFormat(Qt.TextFormat.PlainText)
        box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        box.open()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._restyle()

    def closeEvent(self, event: QCloseEvent) -> None:
        event.setAccepted(self._may_leave(self.close))

    def _may_leave(self, then: Callable[[], object]) -> bool:
        return getattr(self.page, "may_leave", lambda _: True)(then)

    def _show_error(self, error: BaseException) -> None:
        if show_error := getattr(self.page, "show_error", None):
            show_error(error)
        elif not self.findChild(ErrorDialog):
            ErrorDialog(error, self).open()

    def _restyle(self) -> None:
        apply_look(self, self.preferences.appearance)
