"""What this program is."""

from importlib.metadata import version

from PySide6.QtWidgets import QLabel, QWidget

from gui.look.dialog import Dialog
from gui.look.theme import app_icon, px
from gui.look.widgets import button, column, fill, label, row

_ABOUT = (
    "Guided stress sessions, with live stress from body and voice. It is a research tool, not a"
    " medical device, and nothing leaves this computer unless you turn that on."
)
_LICENCE = "MIT licence. It is built on Qt and other libraries, whose notices are in the manual."


class AboutDialog(Dialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__("About Stresslab", parent, 34)
        icon = QLabel(pixmap=app_icon().pixmap(px(4)))
        name = row(icon, label(f"Stresslab {version('stresslab')}", "title"), 1, gap=14)
        words = label(_ABOUT, wrap=True), label(_LICENCE, "small", wrap=True)
        fill(self, column(name, *words, row(1, button("Close", self.accept)), gap=12), 20)
