"""Drawing on the participant's screen, which looks the same in every theme and at every size."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter
from PySide6.QtWidgets import QApplication

from protocol.language import Language

BACKGROUND, TEXT, SOFT, LINE = "#14171c", "#f0f2f5", "#a9b2bf", "#4a5361"
ACCENT, ACCENT_FILL, RECORDING, CAUTION = "#79aaff", "#2563d9", "#ff8585", "#f3bb55"

CENTRED = Qt.AlignmentFlag.AlignCenter
LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter

Box = tuple[float, float, float, float]  # left, top, width, height, in hundredths of the screen


def place(box: Box, screen: QRectF) -> QRectF:
    x, y = screen.width() / 100, screen.height() / 100
    return QRectF(box[0] * x, box[1] * y, box[2] * x, box[3] * y)


def unit_of(screen: QRectF) -> float:
    return min(screen.height(), screen.width() * 9 / 16) / 100


class Canvas:
    def __init__(self, painter: QPainter, screen: QRectF, language: Language) -> None:
        self.painter, self.screen, self.language = painter, screen, language
        self.unit = unit_of(screen)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.fillRect(screen, QColor(BACKGROUND))

    def text(
        self,
        text: str,
        box: Box,
        size: float,
        colour: str = TEXT,
        *,
        bold: bool = False,
        capitals: bool = False,
        align: Qt.AlignmentFlag = CENTRED,
    ) -> None:
        """In the participant's language, wrapped, and made smaller until it fits."""
        text = self.language(text).upper() if capitals else self.language(text)
        area, flags = place(box, self.screen), int(align) | int(Qt.TextFlag.TextWordWrap)
        font = QApplication.font()
        font.setWeight(QFont.Weight.Bold if bold else QFont.Weight.Normal)
        for size_px in range(max(9, round(size * self.unit)), 8, -1):
            font.setPixelSize(size_px)
            needed = QFontMetricsF(font).boundingRect(area, flags, text)
            if needed.height() <= area.height() and needed.width() <= area.width():
                break
        self.painter.setFont(font)
        self.painter.setPen(QColor(colour))
        self.painter.drawText(area, flags, text)

    def block(self, area: QRectF, fill: str | None, outline: str | None = None) -> None:
        self.painter.setBrush(QColor(fill) if fill else Qt.BrushStyle.NoBrush)
        self.painter.setPen(QColor(outline) if outline else Qt.PenStyle.NoPen)
        radius = min(1.2 * self.unit, area.height() / 2)
        self.painter.drawRoundedRect(area, radius, radius)

    def button(self, text: str, box: Box, *, primary: bool, enabled: bool = True) -> None:
        filled = primary and enabled
        self.block(
            place(box, self.screen), ACCENT_FILL if filled else None, None if filled else LINE
        )
        colour = TEXT if filled else SOFT if enabled else LINE
        self.text(text, box, 3.2 if primary else 2.6, colour, bold=primary)
