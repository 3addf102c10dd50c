"""Sharing one screen and one keyboard between the supervisor and the participant."""

from typing import Literal

from protocol.engine import Engine

Person = Literal["supervisor", "participant"]
View = Literal["console", "participant", "to_participant", "to_supervisor"]


class ScreenSharing:
    """The protocol is held while the participant cannot see the screen or use the keys."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._facing: Person | None = "supervisor"
        self.typing = False

    def set_one_screen(self, one_screen: bool) -> None:
        run = self._engine.run
        if one_screen != run.one_screen:
            run.one_screen = one_screen
            run.log("screens", count=1 if one_screen else 2)
            # Nobody knows who faces the screen that is left, unless nothing has begun.
            self._facing = None if self._engine.begun else "supervisor"

    def take_over(self, person: Person) -> bool:
        """Someone says that they now have the screen. False if it was not being offered to them."""
        offered = self.view() == f"to_{person}"
        if offered:
            self._facing = person
        return offered

    def view(self) -> View:
        """What the supervisor's window shows."""
        engine = self._engine
        if not engine.run.one_screen:
            return "console"
        if engine.prompt.mood == "emergency" or engine.run.hand_in_s is not None:
            return "console"
        stopped = self.typing or "supervisor" in engine.paused_by
        if engine.prompt.needs_screen and not stopped:
            return "participant" if self._facing == "participant" else "to_participant"
        return "console" if self._facing == "supervisor" else "to_supervisor"

    def settle(self) -> None:
        """Call this after anything has changed."""
        engine = self._engine
        if self.view() == "to_participant":
            self._facing = None  # it may be turned at any moment now
            engine.pause("handover")
        if self.typing and engine.prompt.takes_participant_keys:
            engine.pause("note")
        else:
            engine.resume("note")
        if self.view() != "to_participant":
            engine.resume("handover")
