"""Pages of which one is shown, and the buttons that choose among them."""

from collections.abc import Callable, Mapping
from functools import cache, partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QStackedWidget, QWidget

from gui.look.widgets import mouse_button


class Tabs(QStackedWidget):
    """Each page is made when it is first opened."""

    opened = Signal()

    def __init__(self, makers: Mapping[str, Callable[[], QWidget]]) -> None:
        super().__init__()
        self._pages = list(map(cache, makers.values()))
        self.buttons = [
            mouse_button(name, partial(self.open, i), "tab") for i, name in enumerate(makers)
        ]
        for button in self.buttons:
            button.setCheckable(True)
        self.open(0)

    def open(self, index: int) -> None:
        for place, button in enumerate(self.buttons):
            button.setChecked(place == index)
        if (page := self._pages[index]()) is not self.currentWidget():
            if self.indexOf(page) < 0:
                self.addWidget(page)
            self.setCurrentWidget(page)
            self.opened.emit()
