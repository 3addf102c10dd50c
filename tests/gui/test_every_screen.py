"""A tour of every screen, which checks that no words are cut off."""

import pytest
from PySide6.QtWidgets import QAbstractButton, QApplication, QScrollArea

from protocol.prompts import Scale
from study.folder import Setup
from tests.gui.user import PHOTOGRAPHING


def clipped(user, window):
    for text, widget in user.texts(window).items():
        wraps = not isinstance(widget, QAbstractButton) and widget.wordWrap()
        needed = widget.sizeHint()
        if wraps:
            cut = widget.heightForWidth(widget.width()) > widget.height()
        else:
            cut = needed.width() > widget.width() or needed.height() > widget.height()
        hidden = widget.visibleRegion().boundingRect().size() != widget.size()
        lists_notes = widget is getattr(user.window.page, "notes", None)
        if text and (cut or hidden) and not lists_notes:
            yield text
    if user.running and user.running.console.isVisible():
        for area in user.running.console.findChildren(QScrollArea):
            if area.verticalScrollBar().maximum():
                yield "the prompt needs scrolling"


@pytest.mark.timeout(300)
@pytest.mark.parametrize("appearance", ["light", "dark"] if PHOTOGRAPHING else ["light"])
@pytest.mark.parametrize("size", [(1366, 768), (1920, 1080)], ids=["small", "large"])
def test_every_screen_fits(open_app, study, size, appearance):
    study.settings.setup = Setup(
        protocol="stress", sensors=["simulated:vest"], microphone="simulated:voice"
    )
    study.save_settings()
    user = open_app(size=size, appearance=appearance)
    faults = {}

    def look(name, window=None, participant=False):
        user.pause(0.15)
        user.photograph(f"{size[0]}-{appearance}-{name}", window)
        if participant:
            user.photograph(f"{size[0]}-{appearance}-{name}-p", user.running.participant_view)
        if cut := list(clipped(user, window)):
            faults[name] = cut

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
    user.press("Return")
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
    user.window.page.steps.setCurrentIndex(user.window.page.steps.model().index(1, 0))
    user.window.page.timeline.zoom_to(345, 360)
    look("26-review-zoomed")
    user.click("‹")
    look("27-study")
    assert faults == {}
