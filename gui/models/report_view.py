"""A training's report, in the app's own colours."""

import base64
import re
from collections.abc import Iterator
from pathlib import Path

from PySide6.QtCore import QEvent, Qt, QUrl
from PySide6.QtGui import QImage, QTextDocument
from PySide6.QtWidgets import QTextBrowser

from gui.look.stepwise import Stepwise, paint_next_turn
from gui.look.theme import look, px
from gui.look.widgets import is_restyling

_PICTURE = re.compile(r'src="data:image/png;base64,([^"]*)"')


class ReportView(QTextBrowser):
    def __init__(self) -> None:
        super().__init__(openLinks=False)
        self._page, self._setting = "", Stepwise(self)

    def show_report(self, path: Path | None) -> None:
        self._page = path.read_text("utf-8", "replace") if path and path.is_file() else ""
        self._setting.run(self._set())

    def loadResource(self, kind: int, name: QUrl | str) -> None:
        """A page shows only what it holds, and no other file."""

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if is_restyling(event):
            self._setting.run(self._set())

    def _set(self) -> Iterator[None]:
        pictures = _PICTURE.findall(self._page)
        numbers = iter(range(len(pictures)))
        body = self._page.partition("</h1>")[2]
        body = _PICTURE.sub(lambda _: f'width="{px(52)}" src="plot{next(numbers)}"', body)
        self.clear()
        bars = Qt.ScrollBarPolicy  # if it came only when needed, all would be laid out again
        self.setVerticalScrollBarPolicy(bars.ScrollBarAlwaysOn if body else bars.ScrollBarAlwaysOff)
        self.document().setDefaultStyleSheet(
            f"table {{ border-collapse: collapse; font-size: {px(0.87)}px }}"
            f" th, td {{ padding: 3px 8px; border-bottom: 1px solid {look().line} }}"
            f" th {{ color: {look().muted}; text-align: left }}"
        )
        for number, picture in enumerate(pictures):
            yield
            image = QImage.fromData(base64.b64decode(picture))
            width_px = round(px(52) * self.devicePixelRatio())
            image = image.scaledToWidth(width_px, Qt.TransformationMode.SmoothTransformation)
            self.document().addResource(
                QTextDocument.ResourceType.ImageResource, QUrl(f"plot{number}"), image
            )
        yield
        self.document().setLayoutEnabled(False)
        self.setHtml(body)
        yield
        paint_next_turn(self.viewport())
        self.document().setLayoutEnabled(True)
