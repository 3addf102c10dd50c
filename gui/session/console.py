"""The supervisor's console: everything about the running session on one screen."""

import time
from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QLineEdit, QSizePolicy, QWidget

from gui.look.widgets import Pane, banner, card, column, fill, label, mouse_button, row, show_text
from gui.plots.lanes import TITLES
from gui.session.alerts import Alert, current_alert
from gui.session.consent_strip import ConsentStrip
from gui.session.coverage_panel import CoveragePanel
from gui.session.keys import with_key
from gui.session.prompt_panel import PromptPanel
from gui.session.signals_panel import SignalsPanel
from gui.session.step_list import StepList
from gui.session.stress_panel import StressPanel
from protocol.engine import Engine
from protocol.kinds.base import StepSpec
from workflows.describe import origin_badge
from workflows.monitor import Monitor
from workflows.recording import RunningRecording
from workflows.wording import minutes

_MICROPHONE = {
    "none": ("No microphone", ""),
    "refused": ("○ No consent to voice", ""),
    "idle": ("○ Voice not stored", ""),
    "recording": ("● Recording voice", "danger"),
    "muted": ("Microphone muted", "caution"),
}
_TOAST_S = 5.0
_PROMPT_STRETCH, _TALL_PROMPT_STRETCH = 42, 100
_LONGEST_NOTE = 2000


class Console(QWidget):
    def __init__(
        self,
        engine: Engine,
        monitor: Monitor,
        recording: RunningRecording,
        on_command: Callable[[str], None],
    ) -> None:
        super().__init__()
        self._engine, self._monitor, self._recording = engine, monitor, recording
        self._toast, self._toast_until = "", 0.0
        header = monitor.session.header
        self._badge, self.microphone = label(role="badge"), label(role="badge")
        self._saved = label(role="muted")
        self.banner = banner()
        self._error = banner()
        self.prompt = PromptPanel(on_command, lambda: self.note.isVisible())
        self.steps = StepList(engine)
        self.signals = SignalsPanel(monitor)
        self.stress = StressPanel(monitor.session)
        self._stress_card = Pane(card(column(self.stress), 12))
        self.coverage = CoveragePanel()
        self._coverage_card = Pane(card(column(self.coverage), 12))
        self._coverage_card.hide()
        self._debriefs_seen = 0
        self.alert = Alert()
        self.controls = {
            command: mouse_button(
                with_key(command.capitalize(), command), partial(on_command, command)
            )
            for command in ("mute", "pause", "skip", "repeat", "marker", "note", "stop")
        }
        self.note = QLineEdit(maxLength=_LONGEST_NOTE)
        self.note.hide()
        self.note.setPlaceholderText("Type the note, with no names. Enter saves it.")
        self.note.returnPressed.connect(partial(on_command, "note"))
        self._status = label(role="verdict")
        self._status.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)

        who = label(f"{header.participant}  ·  visit {header.visit}", "title")
        emergency = mouse_button(
            with_key("Emergency", "emergency"), partial(on_command, "emergency"), "danger"
        )
        self._protocol = label(role="muted")
        self.consent = ConsentStrip(recording, self.toast)
        consent = mouse_button(with_key("Consent", "consent"), partial(on_command, "consent"))
        consent.setEnabled(not header.rehearsal)
        top = row(
            who,
            self._protocol,
            self._badge,
            1,
            self._saved,
            self.microphone,
            consent,
            emergency,
            gap=12,
        )
        signals, steps = (Pane(card(column(panel), 12)) for panel in (self.signals, self.steps))
        self._signals_card = signals
        self._main = main = column(
            (Pane(self.prompt), _PROMPT_STRETCH),
            (row((signals, 1), (self._stress_card, 1), (self._coverage_card, 1)), 58),
        )
        bottom = row(*self.controls.values(), (self.note, 3), (self._status, 1), gap=8)
        notices = self.consent, self.banner, self._error
        fill(self, column(top, *notices, (row((steps, 21), (main, 79)), 1), bottom), 12)

    def toast(self, text: str) -> None:
        """Something that could not be done, or needs confirming."""
        self._toast, self._toast_until = text, time.monotonic() + _TOAST_S * bool(text)

    def show_error(self, notice: str) -> None:
        """It stays, since with one screen the supervisor may not be looking."""
        show_text(self._error, notice, "caution")

    def confirm_logged(self, text: str) -> None:
        show_text(self._status, f"✓ {text}", "good")

    def show_engine(self) -> None:
        engine = self._engine
        ready = all(v.level != "poor" and not v.advice for v in self.signals.verdicts().values())
        ready &= not (self._monitor.sound_failure or self._monitor.lost_links())
        self.prompt.show_prompt(engine, ready=ready)
        tall = self.prompt.form and self.prompt.form.is_tall
        self._main.setStretch(0, _TALL_PROMPT_STRETCH if tall else _PROMPT_STRETCH)
        # In an emergency anyone may be looking at this screen.
        hidden = (
            self._monitor.session.header.predictions_hidden or engine.prompt.mood == "emergency"
        )
        debriefing = engine.prompt.mood == "debrief"
        self._stress_card.setVisible(not (hidden or debriefing))
        self._signals_card.setVisible(not debriefing)
        self._coverage_card.setVisible(debriefing)
        if engine.run.one_screen:
            show_text(self._protocol, "Keep this screen from the participant", "caution")
        else:
            show_text(self._protocol, engine.protocol.title)
        paused = "supervisor" in engine.paused_by
        self.controls["pause"].setText(with_key("Resume" if paused else "Pause", "pause"))
        self.controls["mute"].setText(with_key("Unmute" if engine.muted else "Mute", "mute"))
        self.controls["stop"].setText(with_key("Back" if engine.untouched else "Stop", "stop"))
        for command in ("pause", "skip"):
            self.controls[command].setEnabled(engine.step is not None)
        self.controls["repeat"].setEnabled(engine.begun)

    def show_saved(self, saved_until_s: float) -> None:
        """Called after each commit."""
        monitor = self._monitor
        badge = origin_badge(monitor.origins())
        show_text(self._badge, badge, "caution")
        show_text(self.microphone, *_MICROPHONE[monitor.microphone()])
        self._saved.setText(f"Saved to {minutes(saved_until_s)}")
        self.signals.refresh()
        heart = next(filter(None, map(monitor.link_for, ("ecg", "rr", "bvp", "eda"))), None)
        self.stress.refresh(saved_until_s, origin_badge([heart.origin] if heart else []))
        if self._engine.prompt.mood == "check":
            self._show_checks()
            self.show_engine()
        elif self._engine.prompt.mood == "debrief":
            self._show_coverage()
        else:
            self.prompt.show_steadiness(monitor.steadiness(self._engine.run))

    def show_frame(self, now_s: float) -> None:
        self.signals.scroll_to(now_s)
        self.prompt.show_time(self._engine)
        self.steps.refresh()
        checking = self._engine.prompt.mood == "check"
        self.alert = current_alert(self._monitor, self._recording, checking=checking)
        shown = (
            Alert(self._toast, "caution") if time.monotonic() < self._toast_until else self.alert
        )
        show_text(self.banner, shown.text, shown.tone)

    def step_to_repeat(self) -> StepSpec | None:
        """The one that the supervisor has clicked, if any."""
        name = self.coverage.chosen_step() if self.coverage.isVisible() else None
        chosen = self.steps.take_choice()
        return next((step for step in self._engine.protocol.steps if step.name == name), chosen)

    def _show_coverage(self) -> None:
        session = self._monitor.session
        if (count := sum(e.kind == "debrief" for e in session.events())) != self._debriefs_seen:
            self._debriefs_seen = count
            short = self.coverage.show_session(session)
            named = ", ".join(short[:3]) + " and more" * (len(short) > 3)
            advice = f"▲ Signal is missing from {named}. To repeat one, click it and press F8."
            show_text(self.prompt.problems, advice if short else "", "danger")

    def _show_checks(self) -> None:
        advice: dict[str, list[str]] = {}
        for channel, verdict in self.signals.verdicts().items():
            if verdict.advice:
                advice.setdefault(verdict.advice, []).append(TITLES[channel])
        lines = [f"▲  {', '.join(titles)}: {text}" for text, titles in advice.items()]
        links = self._monitor.links.values()
        lines += [
            f"▲  {link.message}"
            for link in links
            if link.state != "connected" and link.message not in advice
        ]
        connected = "; ".join(
            link.message
            for link in links
            if link.state == "connected" and link.origin == "measured"
        )
        screens = (
            "One screen: you and the participant take turns, and the Stroop is keyed."
            if self._engine.run.one_screen
            else "The participant has the second screen."
        )
        show_text(self.prompt.problems, "\n".join(lines), "danger")
        disk = (
            f"✓  The disk was test-written and has {self._recording.free_bytes / 1e9:.1f} GB free."
        )
        ready = [] if lines else ["Start when each signal has a tick. Ask them to say a few words."]
        show_text(
            self.prompt.checks,
            "\n".join([*ready, *[f"✓  {connected}"] * bool(connected), disk, f"✓  {screens}"]),
        )
