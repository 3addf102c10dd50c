"""Choosing the sensors and the microphone."""

from collections.abc import Sequence

from PySide6.QtWidgets import QLayout, QWidget

from acquisition.audio_devices import microphone_names
from gui.look.background import Background
from gui.look.widgets import button, captioned, choices, choose, column, fill, label, row
from gui.setup.scan_dialog import ScanDialog
from gui.setup.sensor_row import SensorRow
from study.folder import Setup


class SensorList(QWidget):
    def __init__(self, specs: Sequence[str], *below: QLayout) -> None:
        super().__init__()
        self.rows: list[SensorRow] = []
        self._row_room = column(gap=6)
        add = button("Add a sensor", lambda: self._add("vernier"), "link")
        heading = row(
            label("Devices", "heading"), 1, button("Scan…", self._scan, "link"), add, gap=18
        )
        fill(self, column(heading, self._row_room, *below, gap=6))
        for spec in specs:
            self._add(spec)

    def sensors(self) -> list[str]:
        return [sensor.spec() for sensor in self.rows]

    def _add(self, spec: str) -> None:
        self.rows.append(sensor := SensorRow(spec))
        self._row_room.addWidget(sensor)
        sensor.removed.connect(lambda: self._remove(sensor))
        self._allow_removal()

    def _remove(self, sensor: SensorRow) -> None:
        self.rows.remove(sensor)
        sensor.hide()
        sensor.deleteLater()
        self._allow_removal()

    def _allow_removal(self) -> None:
        for sensor in self.rows:
            sensor.remove.setVisible(len(self.rows) > 1)

    def _scan(self) -> None:
        dialog = ScanDialog(self)
        dialog.chosen.connect(self._use)
        dialog.open()

    def _use(self, spec: str) -> None:
        """In place of a sensor of its kind, or of a heart sensor that nobody chose; else added."""
        driver = spec.partition(":")[0]
        alike = [sensor for sensor in self.rows if sensor.kind.currentData() == driver]
        default = self.sensors() in (["polar-h10"], ["simulated:vest"]) and driver != "vernier"
        if replaced := self.rows if default else alike:
            replaced[0].set_spec(spec)
        else:
            self._add(spec)


class DeviceForm(SensorList):
    def __init__(self, setup: Setup) -> None:
        microphone = choices([])
        stroop = choices([("Spoken, and you mark them", False), ("By key", True)])
        others = (captioned("Microphone", microphone), 1), (captioned("Stroop answers", stroop), 1)
        super().__init__(setup.sensors or ["polar-h10"], row(*others))
        self.microphone, self.stroop = microphone, stroop
        choose(stroop, setup.keyed_stroop)
        self._offer(setup.microphone, None)
        looking = Background(self)  # the sound system may take a second to list them
        looking.done.connect(lambda names: self._offer(microphone.currentData(), names))
        looking.start(microphone_names)  # if it fails, the signal check says why

    def _offer(self, chosen: str | None, names: list[str] | None) -> None:
        options: dict[str | None, str] = {"microphone": "The system’s default"}
        options |= {f"microphone:{name}": name for name in names or ()}
        options |= {"simulated:voice": "Simulated voice", None: "None"}
        if chosen and chosen not in options:
            options[chosen] = chosen.partition(":")[2] + " (not connected)" * (names is not None)
        self.microphone.clear()
        for spec, text in options.items():
            self.microphone.addItem(text, spec)
        choose(self.microphone, chosen)
