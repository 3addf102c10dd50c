"""Pages of which one is shown, and the buttons that choose among them."""

from collections.abc import Mapping
from functools import partial

from PySide6.QtWidgets import QStackedWidget, QWidget

from gui.look.widgets import mouse_button


class Tabs(QStackedWidget):
    def __init__(self, pages: Mapping[str, QWidget]) -> None:
        super().__init__()
        self.buttons = [
            mouse_button(name, partial(self.open, i), "tab") for i, name in enumerate(pages)
        ]
        for page, button in zip(pages.values(), self.buttons, strict=True):
            self.addWidget(page)
            button.setCheckable(True)
        self.open(0)

    def open(self, index: int) -> None:
        for place, button in enumerate(self.buttons):
            button.setChecked(place == index)
        self.setCurrentIndex(index)
