"""The manual, in a window of its own so that it can be read beside the work."""

from collections.abc import Iterator

from PySide6.QtCore import Qt, QUrl, Signal
from PySide6.QtGui import (
    QColor,
    QDesktopServices,
    QImage,
    QKeyEvent,
    QKeySequence,
    QShortcut,
    QTextBlock,
    QTextCursor,
    QTextDocument,
    QTextFrameFormat,
    QTextTable,
)
from PySide6.QtWidgets import QTextBrowser, QWidget

from gui.look.stepwise import Stepwise, paint_next_turn
from gui.look.theme import look, px
from gui.look.widgets import button, card, column, fill, row
from workflows.manual import CONTENTS, anchor_of, manual_folder


class ManualWindow(QWidget):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, Qt.WindowType.Window)
        self.setWindowTitle("Stresslab: manual")
        self.resize(px(62), round(parent.height() * 0.9))
        self.pages = _Pages()
        back = button("‹ Back", self.pages.go_back, "link")
        back.setEnabled(False)
        self.pages.can_go_back.connect(back.setEnabled)
        top = row(back, 1, button("Contents", lambda: self.open_page(CONTENTS), "link"))
        fill(self, column(top, (card(column(self.pages), 6), 1), gap=4), 12)
        QShortcut(QKeySequence.StandardKey.Close, self, self.close)

    def open_page(self, name: str) -> None:
        self.show()
        self.activateWindow()
        self.pages.go_to(QUrl(name))
        self.pages.setFocus()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:  # no shortcut, since a session must see it first
            self.close()


class _Pages(QTextBrowser):
    """Qt reads Markdown, but names no headings, fits no pictures and leaves no room."""

    can_go_back = Signal(bool)

    def __init__(self) -> None:
        super().__init__(openLinks=False)
        # Or the page would be laid out again when the bar appears.
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.anchorClicked.connect(self.go_to)
        self._name, self._trail = "", list[tuple[str, int]]()  # each with how far it was scrolled
        self.setting = Stepwise(self)

    def go_to(self, link: QUrl) -> None:
        if not link.isRelative():
            QDesktopServices.openUrl(link)
            return
        if self._name:
            self._trail.append((self._name, self.verticalScrollBar().value()))
        self._show(link.fileName() or self._name, link.fragment())

    def go_back(self) -> None:
        self._show(*self._trail.pop())

    def loadResource(self, kind: int, name: QUrl | str) -> object:
        if kind != QTextDocument.ResourceType.ImageResource.value:
            return super().loadResource(kind, name)
        picture, ratio = (
            QImage(str(manual_folder() / QUrl(name).fileName())),
            self.devicePixelRatio(),
        )
        width = min(picture.width(), round(ratio * (self.viewport().width() - px(3.5))))
        picture = picture.scaledToWidth(width, Qt.TransformationMode.SmoothTransformation)
        picture.setDevicePixelRatio(ratio)
        return picture

    def _show(self, name: str, place: str | int) -> None:
        self._name = name
        self.can_go_back.emit(bool(self._trail))
        self.setting.run(self._set(name, place))

    def _set(self, name: str, place: str | int) -> Iterator[None]:
        """`place` is a heading's anchor, or how far to scroll."""
        document, wanted = self.document(), None
        document.setLayoutEnabled(False)  # or each change of form would lay it out again
        self.setMarkdown((manual_folder() / name).read_text("utf-8"))
        document.setDocumentMargin(px(1.2))
        block = document.begin()
        while block.isValid():
            yield
            _space_out(block)
            if block.blockFormat().headingLevel() and anchor_of(block.text()) == place:
                wanted = block
            block = block.next()
        for table in document.rootFrame().childFrames():
            if isinstance(table, QTextTable):
                _rule(table)
        yield
        paint_next_turn(self.viewport())
        document.setLayoutEnabled(True)
        self.verticalScrollBar().setValue(0)
        if place:
            yield
            document.size()  # finishes the layout, or it could not be scrolled that far
            top_px = document.documentLayout().blockBoundingRect(wanted).top() if wanted else 0
            self.verticalScrollBar().setValue(place if isinstance(place, int) else round(top_px))


def _space_out(block: QTextBlock) -> None:
    cursor, form = QTextCursor(block), block.blockFormat()
    if not cursor.currentTable():
        is_tight = block.textList() or form.hasProperty(form.Property.BlockCodeLanguage)
        form.setTopMargin(px(1.2 if form.headingLevel() > 1 else 0.15 if is_tight else 0.6))
        form.setBottomMargin(px(0.15 if is_tight else 0.6))
        cursor.setBlockFormat(form)


def _rule(table: QTextTable) -> None:
    form = table.format()
    form.setBorder(1)
    form.setBorderCollapse(True)
    form.setBorderBrush(QColor(look().line))
    form.setBorderStyle(QTextFrameFormat.BorderStyle.BorderStyle_Solid)
    form.setCellPadding(px(0.35))
    table.setFormat(form)
