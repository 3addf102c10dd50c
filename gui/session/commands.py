"""What each of the supervisor's keys and buttons does."""

import time
from collections.abc import Callable

from gui.session.console import Console
from gui.session.keys import with_key
from protocol.engine import Engine
from protocol.prompts import SKIP_THE_REST
from study.clock import Clock
from study.errors import StresslabError
from workflows.one_screen import ScreenSharing
from workflows.wording import minutes

_CONFIRM_WITHIN_S = 5.0
# A key that bounces must not also answer the next prompt: "hand in" would become "hand out".
_BOUNCE_S = 0.35


class Commands:
    def __init__(
        self,
        engine: Engine,
        clock: Clock,
        sharing: ScreenSharing,
        console: Console,
        leave: Callable[[], None],
    ) -> None:
        self._engine, self._clock, self._sharing, self._console = engine, clock, sharing, console
        self._leave = leave
        self._stop_asked_at = self._next_at = -_CONFIRM_WITHIN_S
        self._note_about_s = 0.0

    def obey(self, command: str) -> None:
        engine = self._engine
        handlers: dict[str, Callable[[], None]] = {
            "emergency": self._emergency,
            "mute": lambda: engine.set_muted(not engine.muted),
            "next": self._next,
            "pause": self._pause,
            "skip": engine.skip,
            "repeat": lambda: engine.repeat(self._console.step_to_repeat()),
            "marker": self._marker,
            "note": self._note,
            "consent": self._consent,
            "stop": self._stop,
        }
        self._console.toast("")
        try:
            handlers.get(command, lambda: self._act(command))()
        except StresslabError as refusal:
            self._console.toast(str(refusal))

    def save_open_note(self) -> None:
        if self._sharing.typing:
            self._note()

    def _emergency(self) -> None:
        self._engine.emergency()
        self.save_open_note()

    def _next(self) -> None:
        # A form has to be filled in first, so a bounce cannot get past it anyway.
        if time.monotonic() - self._next_at < _BOUNCE_S and not self._engine.prompt.form:
            return
        self._next_at = time.monotonic()
        if self._sharing.take_over("supervisor"):
            return
        if "supervisor" in self._engine.paused_by:
            self._engine.resume()
        else:
            self._act("next")

    def _act(self, role: str) -> None:
        action = next((a for a in self._engine.prompt.actions if a.role == role), None)
        # Like Skip, that one works while the participant has the only screen.
        if action and (action is SKIP_THE_REST or self._sharing.view() == "console"):
            form = self._console.prompt.form
            if action.name == "finish":
                self.save_open_note()
            self._engine.act(action.name, form.value() if form else None)

    def _pause(self) -> None:
        if "supervisor" in self._engine.paused_by:
            self._engine.resume()
        else:
            self._engine.pause()

    def _marker(self) -> None:
        self._engine.mark()
        self._console.confirm_logged(f"Marker at {minutes(self._clock.now_s())}")

    def _note(self) -> None:
        field = self._console.note
        self._sharing.typing = not self._sharing.typing
        field.clearFocus()
        field.setVisible(self._sharing.typing)
        if self._sharing.typing:
            self._note_about_s = self._clock.now_s()
            field.window().activateWindow()
            field.setFocus()
            return
        self._console.prompt.focus_form()
        if text := field.text().strip():
            self._engine.note(text, self._note_about_s)
            self._console.confirm_logged(f"Note at {minutes(self._note_about_s)}")
            field.clear()

    def _consent(self) -> None:
        if self._sharing.view() != "console" and self._engine.step:
            self._engine.pause()  # brings the console back
        self._console.consent.toggle()

    def _stop(self) -> None:
        engine = self._engine
        asked_twice = time.monotonic() - self._stop_asked_at < _CONFIRM_WITHIN_S
        if engine.untouched:
            self._leave()
        elif engine.prompt.mood == "debrief":
            raise StresslabError(
                f"Debrief the participant, then: {with_key('Finish and save', 'next')}"
            )
        elif engine.run.hand_in_s is not None or asked_twice:
            engine.stop()
        elif self._sharing.view() != "console" and engine.step:
            engine.pause()  # brings the console back, where the question can be read
        else:
            self._stop_asked_at = time.monotonic()
            raise StresslabError("Stop again to end the session and go to the debrief.")
