"""The top of the console: the step, the words to say, the time left, and what to do next."""

import math
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QPushButton, QWidget

from gui.look.widgets import (
    column,
    fill,
    label,
    mouse_button,
    restyle,
    row,
    scrolling,
    show_text,
)
from gui.session.forms import Form, form_for
from gui.session.keys import with_key
from protocol.engine import Engine
from protocol.language import Language
from protocol.prompts import Choice, Prompt, Scale, Typing
from workflows.wording import minutes

_TITLES = {
    "check": "Check the signals",
    "emergency": "Emergency",
    "debrief": "Debrief",
    "alarm": "Hand out now",
}
_BUTTON_ROLES = {"next": "primary", "right": "right", "wrong": "wrong", "other": ""}


class PromptPanel(QFrame):
    def __init__(self, on_command: Callable[[str], None], is_typing: Callable[[], bool]) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self._on_command, self._is_typing = on_command, is_typing
        self._prompt: Prompt | None = None
        self.form: Form | None = None
        self.title = label(role="title")
        self._place = label(role="muted")
        self.say = label(role="speech", wrap=True)
        self.hint = label(role="hint", wrap=True)
        self.problems, self.checks = label(role="hint", wrap=True), label(role="hint", wrap=True)
        self.expected = label(role="display")
        self._expected_caption = label("Expected answer", "small")
        self.timer = label(role="display")
        self._timer_caption = label(role="muted")
        self.buttons: dict[str, QPushButton] = {
            role: mouse_button("", partial(on_command, role), style)
            for role, style in _BUTTON_ROLES.items()
        }
        self._form_room = column()
        expected = column(self._expected_caption, self.expected, gap=0)
        words = column(
            self.say, self.hint, self.problems, self.checks, self._form_room, 1, expected, gap=6
        )
        heading = row(self.title, self._place, 1, gap=14)
        clock = row(1, self.timer, self._timer_caption)
        for small in (self._place, self._timer_caption):
            small.setAlignment(Qt.AlignmentFlag.AlignVCenter)
        marks = row(self.buttons["right"], self.buttons["wrong"])
        side = fill(QWidget(), column(clock, 1, self.buttons["other"], marks, self.buttons["next"]))
        fill(self, row((column(heading, scrolling(words), gap=6), 7), (side, 3), gap=20), 16)

    def show_prompt(self, engine: Engine, *, ready: bool) -> None:
        """`ready` is whether the signals are good enough to start."""
        prompt, paused, language = engine.prompt, bool(engine.paused_by), engine.run.language
        if prompt is not self._prompt:
            self._prompt = prompt
            self._replace_form(prompt, language)
        danger = prompt.mood in ("alarm", "emergency")
        restyle(self, tone="danger" if danger else "caution" if paused else "")
        title = _TITLES.get(prompt.mood) or (engine.step.title if engine.step else "")
        if isinstance(prompt.display, Scale):
            title = f"{title}: {prompt.display.name} rating"
        elif isinstance(prompt.display, Choice | Typing):
            title = f"{title}: {prompt.display.name.replace('_', ' ')}"
        show_text(self.title, f"Paused: {title}" if paused else title, "danger" * danger)
        steps = engine.protocol.steps
        place = f"Step {steps.index(engine.step) + 1} of {len(steps)}" if engine.step else ""
        show_text(self._place, place)
        show_text(self.say, prompt.say and f"“{language(prompt.say)}”".replace("\n", " "))
        restyle(self.hint, role="speech" if prompt.mood == "emergency" else "hint")
        show_text(self.hint, prompt.hint)
        if prompt.mood not in ("check", "debrief"):
            self.problems.hide()
        if prompt.mood != "check" and not getattr(engine.run.running, "until_settled", False):
            self.checks.hide()
        show_text(self.expected, language(prompt.expected))
        self._expected_caption.setVisible(bool(prompt.expected))

        labels: dict[str, str] = {action.role: action.label for action in prompt.actions}
        if paused:
            labels = {"next": "Resume"} if "supervisor" in engine.paused_by else {}
        elif prompt.mood == "check" and not ready:
            labels["next"] = "Start anyway"
        restyle(
            self.buttons["next"], role="" if labels.get("next") == "Start anyway" else "primary"
        )
        for role, widget in self.buttons.items():
            if text := labels.get(role):
                widget.setText(with_key(text, role))
            widget.setVisible(bool(text))

    def show_steadiness(self, steadiness: Mapping[str, Any]) -> None:
        if steadiness:
            needed = steadiness["needed"]
            signs = [
                f"✓ {name}" if count >= needed else f"… {name}, {count} of {needed}"
                for name, count in steadiness["windows"].items()
            ]
            nothing = "▲ No signal can tell; go on when they seem calm."
            show_text(self.checks, f"Steady:   {'      '.join(signs)}" if signs else nothing)

    def show_time(self, engine: Engine) -> None:
        if (left_s := engine.seconds_left()) is not None:
            text, caption = minutes(math.ceil(left_s)), "left"
        elif engine.run.running:
            text, caption = minutes(engine.run.now_s() - engine.run.started_s), "so far"
        else:
            text = caption = ""
        self.timer.setText(text)
        self._timer_caption.setText(caption)

    def focus_form(self) -> None:
        if self.form and self.form.focusProxy():
            self.window().activateWindow()
            self.form.setFocus()

    def _replace_form(self, prompt: Prompt, language: Language) -> None:
        if self.form:
            self.form.hide()
            self.form.deleteLater()
        self.form = form_for(prompt.form, language) if prompt.form else None
        if self.form:
            self._form_room.addWidget(self.form)
            self.form.submitted.connect(partial(self._on_command, "next"))
            if not self._is_typing():
                self.focus_form()
