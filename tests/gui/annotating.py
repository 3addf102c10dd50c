"""What the annotation tests do in the window, again and again."""

from PySide6.QtCore import QPoint, QTimer
from PySide6.QtWidgets import QApplication, QDialog, QFileDialog, QLineEdit

from gui.annotation.screen import AnnotationScreen


def open_annotation(user):
    user.click("Annotation")
    user.until(lambda: isinstance(user.window.page, AnnotationScreen))
    return user.window.page


def answer_file_dialog(user, opener, path):
    """The dialog blocks the click that opened it, so the answer is typed from inside its loop."""
    answered = []

    def answer():
        dialog = QApplication.activeModalWidget()
        if isinstance(dialog, QFileDialog) and dialog.isActiveWindow():
            timer.stop()
            dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
            dialog.accept()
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
    user.desk.drag(*(canvas.mapToGlobal(place_of(canvas, t)).toTuple() for t in (from_s, to_s)))
    user.pause(0.15)


def begin_rating(user, name=None):
    """From the door, past the guidelines if they are shown."""
    if name:
        user.click(name)
    user.until(lambda: user.window.page.rating)
    user.pause()
    if user.sees("Go on"):
        user.press("Return")
    return user.window.page.rating
