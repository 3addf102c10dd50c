"""The real window in a process of its own, to be killed: `python -m tests.rigs.lone_window`.

It begins a session, or rejoins the one that was cut off, and starts the step that is offered.
Each line on its input is a command for the console, or `hand_in`.
"""

import queue
import sys
import threading
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from gui.main_window import MainWindow
from study.folder import Study
from study.preferences import Preferences
from tests.sessions import consenting
from tests.workflows.conducting import put_hand_in
from workflows import claiming
from workflows.conduct import Sitting, find_protocol
from workflows.recovery import abandoned


def main(folder, protocol, alone_limit_s, *devices):
    claiming.ALONE_LIMIT_S = float(alone_limit_s)
    app, study, commands = QApplication([]), Study(Path(folder)), queue.SimpleQueue()
    threading.Thread(
        target=lambda: [commands.put(line.strip()) for line in sys.stdin], daemon=True
    ).start()
    window = MainWindow(Preferences())
    window.open_study(study)
    window.show()
    if cut_off := abandoned(study):
        window.pick_up(cut_off[0])
    else:
        window.show_setup()
        window.start_session(Sitting(consenting(), find_protocol(study, protocol), devices))

    def act():
        if (running := getattr(window.page, "running", None)) is None:
            return
        if running.engine.prompt.mood == "check":
            running.engine.act("start")
            running.engine.act("start")
            print("running", flush=True)
        while not commands.empty():
            command = commands.get()
            put_hand_in(running.engine) if command == "hand_in" else running.command(command)
            print(command, flush=True)

    timer = QTimer(interval=10)
    timer.timeout.connect(act)
    timer.start()
    app.exec()


if __name__ == "__main__":
    main(*sys.argv[1:])
