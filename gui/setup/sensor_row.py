"""One sensor: its kind, how to find it and, for a BITalino, what is on each port."""

from itertools import pairwise

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QFileDialog, QGridLayout, QLineEdit, QWidget

from acquisition.sensors import DRIVERS
from acquisition.sensors.bitalino_frames import SENSORS
from gui.look.widgets import button, choices, choose, column, fill, row
from gui.plots.lanes import TITLES
from study.formats import SUFFIXES


class SensorRow(QWidget):
    removed = Signal()

    def __init__(self, spec: str) -> None:
        super().__init__()
        self.kind = choices((d.title, name) for name, d in DRIVERS.items() if name != "microphone")
        self.kind.setAccessibleName("Sensor")
        self.address = QLineEdit()
        self._browse = button("Choose…", self._choose_file)
        self.remove = button("Remove", self.removed.emit, "link")
        self.ports: dict[str, QComboBox] = {}
        self._port_grid = QGridLayout()
        self._port_boxes = fill(QWidget(), self._port_grid)
        top = row((self.kind, 2), (self.address, 3), self._browse, self.remove)
        fill(self, column(top, self._port_boxes, gap=6))
        self.kind.currentIndexChanged.connect(self._show_kind)
        self.set_spec(spec)

    def spec(self) -> str:
        driver, parts = self.kind.currentData(), [self.address.text().strip()]
        if driver == "simulated":
            parts = ["vest"]  # the voice is chosen with the microphone
        elif driver == "bitalino":
            parts += [
                f"{p}={box.currentData()}" for p, box in self.ports.items() if box.currentData()
            ]
        return f"{driver}:{','.join(parts)}".removesuffix(":")

    def set_spec(self, spec: str) -> None:
        driver, _, address = spec.partition(":")
        choose(self.kind, driver)
        self._show_kind()
        if driver == "bitalino":
            address, *settings = address.split(",")
            for port, _, sensor in (setting.partition("=") for setting in settings):
                if box := self.ports.get(port.upper()):
                    choose(box, sensor)
        self.address.setText(address)

    def _show_kind(self) -> None:
        driver = self.kind.currentData()
        self.address.clear()
        self.address.setPlaceholderText(DRIVERS[driver].address_hint)
        self.address.setVisible(bool(DRIVERS[driver].address_hint))
        self._browse.setVisible(driver == "replay")
        if driver == "bitalino" and not self.ports:
            self._add_ports()
        self._port_boxes.setVisible(driver == "bitalino")

    def _add_ports(self) -> None:
        """Only when they are wanted, since they take longer to make than the rest of the row."""
        for index, port in enumerate(("A1", "A2", "A3", "A4", "A5", "A6")):
            sensors = ((f"{port}: {TITLES[sensor]}", sensor) for sensor in SENSORS)
            self.ports[port] = box = choices([(f"{port}: nothing", None), *sensors])
            self._port_grid.addWidget(box, index // 3, index % 3)
        for earlier, later in pairwise([self.remove, *self.ports.values()]):
            QWidget.setTabOrder(earlier, later)

    def _choose_file(self) -> None:
        kinds = f"Recordings ({' '.join(f'*{suffix}' for suffix in SUFFIXES)})"
        if name := QFileDialog.getOpenFileName(self, "Replay a recording", "", kinds)[0]:
            self.address.setText(name)
