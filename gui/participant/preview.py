"""One step, run for real as the participant will see it. Nothing is recorded."""

from collections.abc import Mapping
from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QWidget

from gui.look.dialog import Dialog
from gui.look.widgets import column, fill, label, mouse_button, row, show_text
from gui.participant.presenting import Presenter
from gui.participant.view import ParticipantView
from gui.session.keys import KeyRouter
from protocol.definition import Protocol
from protocol.engine import Engine
from protocol.kinds.base import StepSpec
from protocol.language import Language
from protocol.prompts import Action, Checklist, Message
from study.clock import SystemClock
from study.events import Event
from study.stimuli import StimulusFile


class Preview(Dialog):
    def __init__(
        self,
        protocol: Protocol,
        step: StepSpec,
        language: Language,
        stimuli: Mapping[str, StimulusFile],
        parent: QWidget,
    ) -> None:
        super().__init__(f"Preview: {step.title}", parent, 50)
        self.resize(parent.window().size() * 0.85)
        self._problem = ""
        self.engine = Engine(replace(protocol, steps=(step,)), SystemClock(), self._notice, seed=0)
        self.engine.run.language, self.engine.run.stimuli = language, stimuli
        self.engine.run.keyed_stroop = True
        self.view, self._say = ParticipantView(), label(wrap=True)
        self.view.answered.connect(self._answer)
        self._presenter = Presenter(self.engine, self._update, self)
        self._presenter.attach(self.view)
        self.next = mouse_button("", self._go_on, "primary")
        bottom = row((self._say, 1), self.next, mouse_button("Close", self.reject))
        fill(self, column((self.view, 1), bottom), 12)
        KeyRouter(self._press, self).listen_to(self)
        self.finished.connect(self._presenter.close)
        self.engine.act("start")

    def open(self) -> None:
        super().open()
        self._update()

    def _notice(self, event: Event) -> None:
        if event.kind == "stimulus_failed":
            self._problem = f"▲ {event.details['message']}"

    def _press(self, event: QKeyEvent) -> bool:
        return event.key() != Qt.Key.Key_Escape and self.view.press(event)

    def _answer(self, value: object) -> None:
        self.engine.answer(value)
        self._update()

    def _next_action(self) -> Action | None:
        return next((a for a in self.engine.prompt.actions if a.role != "other"), None)

    def _go_on(self) -> None:
        """As the supervisor would; where they can only wait, the wait is cut short."""
        if action := self._next_action():
            screening = isinstance(self.engine.prompt.form, Checklist)
            self.engine.act(action.name, False if screening else None)
        else:
            self.engine.skip()
        self._update()

    def _update(self) -> None:
        engine = self.engine
        engine.tick()
        prompt, over = engine.prompt, engine.step is None
        self._presenter.show(self.view, Message() if over or engine.paused_by else prompt.display)
        said = prompt.say and f"The supervisor says: “{engine.run.language(prompt.say)}”"
        words = "That was the whole step." if over else self._problem or said or " "
        show_text(self._say, words, "danger" if self._problem and not over else "quiet")
        self.next.setText(action.label if (action := self._next_action()) else "Skip")
        self.next.setVisible(not over)
