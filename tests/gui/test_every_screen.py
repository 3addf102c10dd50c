"""A tour of every screen, which checks that no words are cut off."""

import time

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from protocol.prompts import Scale
from study.backup import set_backup_folder
from study.folder import Setup
from study.session.reader import Session
from tests.gui.user import PHOTOGRAPHING
from tests.protocol.bench import protocol_of
from tests.rigs.ble_devices import Movesense, VernierBelt
from tests.rigs.kills import LoneWindow
from tests.rigs.polar_h10 import PolarH10
from tests.rigs.serial_devices import Bitalino
from tests.sessions import consenting
from tests.signals import bumps
from tests.workflows.conducting import logged

pytestmark = [
    pytest.mark.parametrize("appearance", ["light", "dark"] if PHOTOGRAPHING else ["light"]),
    pytest.mark.parametrize("size", [(1366, 768), *[(1920, 1080)] * bool(PHOTOGRAPHING)], ids=str),
]


def test_every_screen_fits(open_app, study, size, appearance):
    study.settings.setup = Setup(
        protocol="stress", sensors=["simulated:vest"], microphone="simulated:voice"
    )
    study.save_settings()
    user = open_app(size=size, appearance=appearance)
    look = user.look_at

    def skip_to(name):
        while user.engine.step.name != name:
            user.press("F7")

    look("01-home")
    user.window.page.open_folder(study.folder)
    look("02-empty-study")
    user.click("Settings")
    user.until(QApplication.activeModalWidget)
    look("03-settings", QApplication.activeModalWidget())
    user.click("Cancel")
    user.focus(user.window)
    user.click("New session")
    user.press("Return")
    look("04-setup")
    user.type("P01")
    user.click("Tick all")
    user.press("Return")
    assert user.sees("form’s version")
    user.type("2.1")
    user.press("Return")
    user.until(lambda: user.running, 30)
    user.wait(30)
    look("05-check", participant=True)

    user.press("F5")
    skip_to("baseline")
    look("06-briefing", participant=True)
    user.press("F5")
    user.wait(300)
    look("07-rating", participant=True)
    user.pause(0.3)
    user.type("14")
    look("08-rated", participant=True)
    user.press("space", "F5")
    user.wait(20)
    look("09-reading", participant=True)
    user.wait(70)
    user.rate(22, by_mouse=True)

    user.press("F5")
    look("10-colour-check", participant=True)
    user.press("space")
    look("11-patch", participant=True)
    user.press(*["F1"] * 4, "space")
    while user.engine.run.running is None:
        user.press("space") if user.engine.prompt.takes_participant_keys else user.wait(1.3)
    look("12-stroop", participant=True)
    user.wait(181)
    user.rate(64)
    user.wait(190)
    look("13-recovery")
    user.press("F5", "F5", "F1", "F1", "F9")
    user.wait(100)
    look("14-subtraction", participant=True)
    user.press("F2", "F6")
    look("15-paused")
    user.press("F6", "F10")
    user.type("Sighed and looked at the clock")
    look("16-note")
    user.press("Return", "F11")
    user.click("Record their voice")
    user.until(lambda: user.wait(1) or user.sees("No consent to voice"))
    look("16-consent", participant=True)
    user.press("F11")
    user.wait(200)
    user.rate(78)

    skip_to("cold_water_1")
    look("17-screening")
    user.press("F5")
    assert user.sees("Tick what applies")
    user.click("I asked them all")
    user.press("F5")
    user.type("4,5")
    look("18-water")
    user.press("Return")
    look("19-before-immersion")
    user.press("F5")
    user.wait(60)
    look("20-immersion", participant=True)
    user.wait(61)
    look("21-alarm", participant=True)
    user.press("Escape")
    look("22-emergency", participant=True)
    user.press("F3")
    skip_to("stairs")
    user.click("I asked them all")
    user.press("F5", "F5")
    user.wait(40)
    look("23-stairs")
    user.press("F5")
    assert isinstance(user.display, Scale)
    user.press("F12", "F12")
    look("24-debrief", participant=True)
    user.finish()
    look("25-review")
    user.window.page.side.steps.setCurrentIndex(user.window.page.side.steps.model().index(1, 0))
    user.window.page.timeline.zoom_to(345, 360)
    look("26-review-zoomed")
    user.click("‹")
    look("27-study")
    assert user.clipped == {}


def test_the_screens_of_devices_and_faults_fit(open_app, study, radio, tmp_path, size, appearance):
    strap = radio.add(PolarH10(1000 * bumps(np.arange(0.4, 8, 0.8), 8, 130)))
    radio.add(Movesense()).rssi = -85
    radio.add(VernierBelt())
    set_backup_folder(study, tmp_path / "drive")
    step = 'kind="timed", seconds=7, starts_at_once=true'
    study.protocols_folder.mkdir()
    (study.protocols_folder / "own.toml").write_text(protocol_of(step).toml)
    user = open_app(study, size=size, appearance=appearance, real_time=True)
    with Bitalino(tmp_path) as board:
        bitalino = f"bitalino:{board.port},A1=eda,A2=bvp"
        study.settings.setup = Setup(
            protocol="own", sensors=["polar-h10", bitalino], microphone="simulated:voice"
        )
        user.click("New session")
        for name in ("GDX", "Polar"):
            user.click("Scan")
            user.until(
                lambda: (d := QApplication.activeModalWidget()) and d.table.topLevelItemCount()
            )
            dialog = QApplication.activeModalWidget()
            user.look_at("30-scan", dialog)
            (item,) = dialog.table.findItems(name, Qt.MatchFlag.MatchStartsWith)
            user.click(dialog.table.viewport(), dialog.table.visualItemRect(item).center())
            user.click("Use this one")
            user.focus(user.window)
        assert user.window.page.devices.sensors() == [
            "polar-h10:Polar H10 0A1B2C3D",
            bitalino,
            "vernier:GDX-RB 0K1000A1",
        ]
        user.window.page.person.code.setText("P01")
        user.window.page.person.consent.show_consent(consenting().consent)
        user.look_at("31-three-sensors")
        user.click("Connect")
        user.until_seen("Clear beats", 30)
        user.look_at("32-check-three-sensors")

        user.press("F5")
        strap.stalled, stalled_at = True, time.monotonic()
        user.until_seen("Stopped: ")
        assert time.monotonic() - stalled_at < 3
        user.look_at("33-stall-alarm")
        user.until_seen("Signal is missing from Step 1")
        strap.stalled = False
        user.until(lambda: not user.running.console.banner.isVisible(), 20)
        user.look_at("34-coverage")
        tree = user.running.console.coverage.tree
        user.click(tree.viewport(), tree.visualItemRect(tree.topLevelItem(0)).center())
        user.press("F8")
        assert user.engine.run.attempts == {"s1": 2}
        user.until_seen("Debrief")
        user.pause(1.5)
        assert not user.sees("Signal is missing")
        user.finish()
    assert user.sees("Dropout of ecg") and user.sees("Repeated")
    user.look_at("35-review-deviations")
    user.click("‹")
    user.click("Back up")
    dialog = user.dialog()
    user.until_seen("Already there and intact: 1")
    user.look_at("36-backed-up", dialog)
    dialog.close()

    with LoneWindow(study, 'kind="timed", seconds=600') as app:
        user.until(lambda: logged(app.path, "step_start"))
        app.kill("window")
        user.click("‹")
        user.until_seen("P01, visit 2 was cut off in Step 1")
        user.look_at("37-cut-off")
        user.click("Rejoin")
        user.until_seen("Rejoin the protocol", 30)
        user.look_at("38-rejoining")
        user.press("F5", "F5", "F12", "F12")
        with Session(user.finish()) as session:
            assert [step.outcome for step in session.steps()] == ["interrupted", "stopped"]
            assert session.gaps("ecg") == []
    assert user.clipped == {}
