"""What the annotation tests do in the window, again and again."""

import itertools

import numpy as np
import soundfile
from PySide6.QtCore import QPoint, QTimer
from PySide6.QtWidgets import QApplication, QDialog, QFileDialog, QLineEdit

from gui.annotation.screen import AnnotationScreen
from study.annotation.entries import rating_from
from study.annotation.project import Project
from tests.annotating import staff, take_in


def open_annotation(user):
    user.click("Annotation")
    user.until(lambda: isinstance(user.window.page, AnnotationScreen))
    return user.window.page


def answer_file_dialog(user, opener, path):
    """The dialog blocks the click that opened it, so the answer is typed from inside its loop.

    With no path, it is cancelled.
    """
    answered = []

    def answer():
        dialog = QApplication.activeModalWidget()
        if isinstance(dialog, QFileDialog) and dialog.isActiveWindow():
            timer.stop()
            dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path or ""))
            dialog.accept() if path else dialog.reject()
            answered.append(path)

    timer = QTimer(interval=50)
    timer.timeout.connect(answer)
    timer.start()
    opener()
    user.until(lambda: answered and not isinstance(QApplication.activeModalWidget(), QFileDialog))


def dialog(user):
    user.until(lambda: isinstance(QApplication.activeModalWidget(), QDialog), 30)
    user.focus(found := QApplication.activeModalWidget())
    return found


def place_of(canvas, time_s, channel=0):
    lane = canvas.lane(channel)
    return QPoint(round(lane.x_of(time_s)), round(lane.area.top() + lane.area.height() / 3))


def drag(user, canvas, from_s, to_s):
    user.drag(canvas, place_of(canvas, from_s), place_of(canvas, to_s))


def begin_rating(user, name=None):
    """From the door, past the guidelines if they are shown."""
    if name:
        user.click(name)
    user.until(lambda: user.window.page.rating)
    user.pause()
    if user.sees("Go on"):
        user.press("Return")
    return user.window.page.rating


def follow_beeps(user, study, sound, count):
    """Someone outside the app hears each beep and presses a key at once.

    Returns how long after its beep each movement is stored, and how long the rig itself took.
    """
    onsets_s = 0.5 + 0.45 * np.arange(count)
    times_s = np.arange(0, onsets_s[-1] + 0.4, 1 / 44_100)
    beeping = (times_s >= 0.5) & ((times_s - 0.5) % 0.45 < 0.05)
    path = study.folder.parent / "beeps.wav"
    soundfile.write(path, 0.8 * beeping * np.sin(2 * np.pi * 2000 * times_s), 44_100)
    take_in(project := Project(study.folder), path, whole=True)
    staff(project, "Ana")
    user.window.annotate(study.folder)
    desk, keys = begin_rating(user, "Ana").desk, itertools.cycle("28")
    user.click("Skip the practice")
    with sound.reacting(lambda: user.desk.press(next(keys))) as rig_s:
        user.press("space")
        user.until(lambda: desk.stage == "tail", 10 + count)
    user.press("Return")
    return rating_from(project.log.standing(desk.job)).trace.times_s[1:-1] - onsets_s, np.array(
        rig_s
    )
