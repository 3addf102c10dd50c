"""Choosing the sensor and the microphone."""

from contextlib import suppress

from PySide6.QtWidgets import QFileDialog, QLineEdit, QWidget

from acquisition.audio_devices import microphones
from acquisition.sensors import DRIVERS
from gui.look.widgets import button, captioned, choices, choose, column, fill, row
from study.errors import StresslabError
from study.folder import Setup
from study.formats import SUFFIXES


class DeviceForm(QWidget):
    def __init__(self, setup: Setup) -> None:
        super().__init__()
        self.sensor = choices(
            (d.title, name) for name, d in DRIVERS.items() if name != "microphone"
        )
        self.address = QLineEdit()
        self._browse = button("Choose…", self._choose_file)
        self.microphone = choices(_microphone_options(setup.microphone))
        self.stroop = choices([("Spoken, and you mark them", False), ("By key", True)])
        sensor = row(
            (captioned("Sensor", self.sensor), 1), (captioned("Microphone", self.microphone), 1)
        )
        address = row((self.address, 1), self._browse)
        fill(self, column(sensor, address, captioned("Stroop answers", self.stroop), gap=8))

        driver, _, address_text = next(iter(setup.sensors), "").partition(":")
        choose(self.sensor, driver)
        self._show_driver()
        self.address.setText(address_text)
        choose(self.microphone, setup.microphone)
        choose(self.stroop, setup.keyed_stroop)
        self.sensor.currentIndexChanged.connect(self._show_driver)

    def sensors(self) -> list[str]:
        driver = self.sensor.currentData()
        # The voice is chosen with the microphone, so the simulator gives only its vest here.
        address = "vest" if driver == "simulated" else self.address.text().strip()
        return [f"{driver}:{address}" if address else driver]

    def _show_driver(self) -> None:
        driver = self.sensor.currentData()
        self.address.clear()
        self.address.setPlaceholderText(DRIVERS[driver].address_hint)
        self.address.setVisible(bool(DRIVERS[driver].address_hint))
        self._browse.setVisible(driver == "replay")

    def _choose_file(self) -> None:
        kinds = f"Recordings ({' '.join(f'*{suffix}' for suffix in SUFFIXES)})"
        if name := QFileDialog.getOpenFileName(self, "Replay a recording", "", kinds)[0]:
            self.address.setText(name)


def _microphone_options(remembered: str | None) -> list[tuple[str, str | None]]:
    options: dict[str | None, str] = {"microphone": "The system’s default"}
    with suppress(StresslabError):  # the signal check says why there is no sound
        options |= {f"microphone:{name}": name for name in microphones()}
    options |= {"simulated:voice": "Simulated voice", None: "None"}
    if remembered and remembered not in options:
        options[remembered] = f"{remembered.partition(':')[2]} (not connected)"
    return [(text, spec) for spec, text in options.items()]
