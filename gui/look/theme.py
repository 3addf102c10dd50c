"""Light and dark colours, and a text size that follows the window's."""

import re
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from string import Template

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFont, QFontDatabase, QIcon, QPalette
from PySide6.QtWidgets import QApplication, QWidget

from study.preferences import Appearance


@dataclass(frozen=True)
class Look:
    page: str
    card: str
    field: str
    wash: str
    line: str
    edge: str
    text: str
    muted: str
    faint: str
    accent: str
    accent_wash: str
    good: str
    caution: str
    caution_wash: str
    danger: str
    danger_wash: str
    violet: str
    accent_fill: str = "#2563d9"
    good_fill: str = "#17824b"
    danger_fill: str = "#cc2f36"
    unit_px: int = 15


LIGHT = Look(
    page="#f1f3f6",
    card="#ffffff",
    field="#ffffff",
    wash="#e7eaef",
    line="#dde1e8",
    edge="#c2c9d4",
    text="#17202c",
    muted="#566273",
    faint="#8a94a3",
    accent="#1d5bd0",
    accent_wash="#e2ecfd",
    good="#12733f",
    caution="#935700",
    caution_wash="#fdf0d5",
    danger="#c0262d",
    danger_wash="#fde9e9",
    violet="#7546cf",
)
DARK = Look(
    page="#11151b",
    card="#1b212a",
    field="#12171e",
    wash="#272f3b",
    line="#2b3440",
    edge="#404b5b",
    text="#e9edf3",
    muted="#a0abba",
    faint="#6d7989",
    accent="#79aaff",
    accent_wash="#203557",
    good="#55d18e",
    caution="#f3bb55",
    caution_wash="#3b2e13",
    danger="#ff8585",
    danger_wash="#3d1a1d",
    violet="#b99aff",
)

_current: Look | None = None


def look() -> Look:
    """Widgets that paint themselves read this again on each StyleChange event."""
    return _current or LIGHT


def px(units: float) -> int:
    return round(units * look().unit_px)


def font(units: float, *, bold: bool = False) -> QFont:
    sized = QApplication.font()
    sized.setPixelSize(px(units))
    sized.setBold(bold)
    return sized


def app_icon() -> QIcon:
    return QIcon(str(Path(__file__).with_name("icon.svg")))


def apply_look(window: QWidget, appearance: Appearance) -> None:
    """To it and all that it holds. On the whole app, a screen would take twice as long to build,
    since Qt would style its parts again each time that they were put into something."""
    global _current
    app = QApplication.instance()
    assert isinstance(app, QApplication)
    system_is_dark = app.styleHints().colorScheme() == Qt.ColorScheme.Dark
    dark = appearance == "dark" or (appearance == "system" and system_is_dark)
    unit_px = max(12, min(28, window.height() // 48, window.width() // 90))
    wanted = replace(DARK if dark else LIGHT, unit_px=unit_px)
    if wanted == _current and window.styleSheet():
        return
    if _current is None:
        app.setStyle("Fusion")
        if QFontDatabase.hasFamily("Inter"):
            app.setFont(QFont("Inter"))
    _current = wanted
    palette = QPalette(QColor(wanted.card), QColor(wanted.page))
    palette.setColor(QPalette.ColorRole.Base, wanted.card)
    palette.setColor(QPalette.ColorRole.Link, wanted.accent)
    app.setPalette(palette)
    folder = Path(__file__).parent
    sheet = (folder / "style.qss").read_text("utf-8")
    sheet = re.sub(r"([\d.]+)u\b", lambda size: f"{px(float(size[1]))}px", sheet)
    window.setStyleSheet(Template(sheet).substitute(asdict(wanted), folder=folder.as_posix()))
