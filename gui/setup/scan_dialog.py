"""What is in reach, to pick a sensor from."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QTreeWidgetItem, QWidget

from acquisition.discovery import Survey, survey
from acquisition.sensors import DRIVERS
from gui.look.background import Background
from gui.look.dialog import Dialog
from gui.look.theme import px
from gui.look.widgets import button, column, fill, label, moving_bar, row, show_text, table


class ScanDialog(Dialog):
    chosen = Signal(str)

    def __init__(self, parent: QWidget) -> None:
        super().__init__("Sensors in reach", parent, 40)
        self.resize(px(52), px(30))
        self._specs: list[str] = []
        self.table = table(["Device", "Kind", "Signal", "Battery"])
        self.table.itemActivated.connect(self._use)
        self._status, self._bar = label(role="hint", wrap=True), moving_bar()
        self._lsl = QCheckBox("Also ask the network for LSL streams")
        self._again = button("Scan again", self._scan)
        self._use_it = button("Use this one", self._use, "primary")
        self._use_it.setDefault(True)
        self._scanning = Background(self)
        self._scanning.done.connect(self._show)
        buttons = row(self._lsl, 1, self._again, button("Cancel", self.reject), self._use_it)
        title = label(self.windowTitle(), "title")
        fill(self, column(title, self._status, self._bar, self.table, buttons), 20)
        self._scan()

    def _scan(self) -> None:
        self._bar.show()
        self._again.setEnabled(False)
        self._use_it.setEnabled(bool(self._specs))
        show_text(self._status, "Looking… A chest strap wakes only when it is worn.")
        with_lsl = self._lsl.isChecked()
        self._scanning.start(lambda: survey(with_lsl=with_lsl, with_microphones=False))

    def _show(self, result: Survey) -> None:
        self._bar.hide()
        self.table.clear()
        self._specs = [found.spec for found in result.found]
        for found in result.found:
            battery = "" if found.battery_percent is None else f"{found.battery_percent}%"
            cells = [found.name, DRIVERS[found.driver].title, _strength(found.rssi_dbm), battery]
            QTreeWidgetItem(self.table, cells)
        self.table.setCurrentIndex(self.table.model().index(0, 0))
        self._again.setEnabled(True)
        self._use_it.setEnabled(bool(self._specs))
        advice = (
            "Check the ID against the one on the sensor." if self._specs else "Nothing is in reach."
        )
        problems = "\n".join(f"▲ {problem}" for problem in result.problems)
        show_text(self._status, problems or advice, "danger" if problems else "")

    def _use(self) -> None:
        self.chosen.emit(self._specs[self.table.currentIndex().row()])
        self.accept()


def _strength(rssi_dbm: int | None) -> str:
    if rssi_dbm is None:
        return ""
    return (
        f"{'Strong' if rssi_dbm > -65 else 'Fair' if rssi_dbm > -80 else 'Weak'} ({rssi_dbm} dBm)"
    )
