"""Joining an engine to the participant's view, for a session and for a preview alike."""

import math
from collections.abc import Callable

from PySide6.QtCore import QObject, Qt, QTimer

from gui.participant.view import ParticipantView
from protocol.engine import Engine
from protocol.prompts import Display


class Presenter(QObject):
    """`update` is called whenever the engine may have moved on."""

    def __init__(self, engine: Engine, update: Callable[[], None], parent: QObject) -> None:
        super().__init__(parent)
        self._engine, self._update = engine, update
        self._views: list[ParticipantView] = []
        self._deadline = QTimer(self, singleShot=True, timerType=Qt.TimerType.PreciseTimer)
        self._deadline.timeout.connect(update)

    def attach(self, view: ParticipantView) -> None:
        self._views.append(view)
        view.language, player = self._engine.run.language, view.stage.player
        view.has_photodiode_patch = self._engine.run.photodiode_patch
        view.stage.dialled.connect(self._engine.turn_dial)
        player.began.connect(self._update)
        player.failed.connect(self._fail)
        player.lagged.connect(lambda: self._engine.run.log("stimulus_lagged"))
        player.damaged.connect(self._log_damage)

    def show(self, view: ParticipantView, display: Display) -> None:
        engine, run = self._engine, self._engine.run
        for other in self._views:
            if other is not view:
                other.show_display(None)
        view.show_display(display, run.now_s() - run.started_s if run.running else 0)
        if engine.prompt.wants_onset and not engine.paused_by:
            at_s = engine.prompt.onset_at_s
            if view.present(0 if at_s is None else at_s - run.now_s()):
                engine.shown()
        if (until_s := engine.prompt.until_s) is not None and not engine.paused_by:
            self._deadline.start(max(1, math.ceil(1000 * (until_s - run.now_s()))))

    def close(self) -> None:
        self._deadline.stop()
        for view in self._views:
            view.show_display(None)
            view.stage.player.close()

    def _log_damage(self) -> None:
        self._engine.run.log("stimulus_damaged")

    def _fail(self, message: str) -> None:
        self._engine.stimulus_failed(message)
        self._update()
