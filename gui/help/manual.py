"""The manual, in a window of its own so that it can be read beside the work."""

from typing import Any

from PySide6.QtCore import Qt, QUrl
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

from gui.look.theme import look, px
from gui.look.widgets import button, card, column, fill, row
from workflows.manual import CONTENTS, anchor_of, manual_folder


class ManualWindow(QWidget):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, Qt.WindowType.Window)
        self.setWindowTitle("Stresslab: manual")
        self.resize(px(62), round(parent.height() * 0.9))
        self.pages = _Pages()
        back = button("‹ Back", self.pages.backward, "link")
        back.setEnabled(False)
        self.pages.backwardAvailable.connect(back.setEnabled)
        top = row(back, 1, button("Contents", lambda: self.open_page(CONTENTS), "link"))
        fill(self, column(top, (card(column(self.pages), 6), 1), gap=4), 12)
        QShortcut(QKeySequence.StandardKey.Close, self, self.close)

    def open_page(self, name: str) -> None:
        self.show()
        self.activateWindow()
        self.pages.setSource(QUrl.fromLocalFile(manual_folder() / name))
        self.pages.setFocus()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:  # no shortcut, since a session must see it first
            self.close()


class _Pages(QTextBrowser):
    """Qt reads Markdown, but names no headings, fits no pictures and leaves no room."""

    def __init__(self) -> None:
        super().__init__(openLinks=False)
        self.anchorClicked.connect(self._follow)

    def doSetSource(self, source: QUrl | str, *kind: Any) -> None:
        self.document().setLayoutEnabled(False)  # or each change of form would lay it out again
        super().doSetSource(source, *kind)
        self._lay_out(QUrl(source))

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

    def _follow(self, link: QUrl) -> None:
        if link.isRelative():
            self.setSource(self.source().resolved(link))
        else:
            QDesktopServices.openUrl(link)

    def _lay_out(self, source: QUrl) -> None:
        document, wanted = self.document(), None
        document.setDocumentMargin(px(1.2))
        (editing := QTextCursor(document)).beginEditBlock()
        block = document.begin()
        while block.isValid():
            _space_out(block)
            if block.blockFormat().headingLevel() and anchor_of(block.text()) == source.fragment():
                wanted = block
            block = block.next()
        for table in document.rootFrame().childFrames():
            if isinstance(table, QTextTable):
                _rule(table)
        editing.endEditBlock()
        document.setLayoutEnabled(True)
        if wanted:
            top = document.documentLayout().blockBoundingRect(wanted).top()
            self.verticalScrollBar().setValue(round(top))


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
