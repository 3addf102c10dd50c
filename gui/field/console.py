"""One wearer's live signals and stress."""

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QLineEdit, QWidget

from gui.look.dialog import ask_first
from gui.look.top_bar import back_link, top_bar
from gui.look.widgets import Pane, button, card, column, fill, label, row, show_text
from gui.session.signals_panel import SignalsPanel
from gui.session.stress_panel import StressPanel
from study.field import LINK_DELAY_S
from workflows.field.standing import Standing
from workflows.field.wearer import Wearer
from workflows.wording import minutes

_FRAME_MS = 33


class WearerConsole(QWidget):
    left = Signal()
    invite = Signal()
    consent = Signal()
    end = Signal()

    def __init__(self, wearer: Wearer, *, with_scores: bool) -> None:
        super().__init__()
        assert wearer.monitor
        self.wearer, header = wearer, wearer.ticket.header
        self._behind_s = LINK_DELAY_S * header.is_linked
        self.signals, self.stress = (
            SignalsPanel(wearer.monitor),
            StressPanel(wearer.monitor.session),
        )
        self._badge, self._state = label(role="badge"), label(role="muted", wrap=True)
        self.note = QLineEdit(placeholderText="A note, with no names. Enter saves it.")
        self.note.setMaxLength(2000)
        self.note.returnPressed.connect(self._save_note)
        self._noted = label(role="verdict")
        top = top_bar(
            back_link("The team", self.left.emit),
            label(f"{wearer.code}  ·  visit {header.visit}", "heading"),
            self._badge,
            (self._state, 1),
            button("QR code…", self.invite.emit),
            button("Take a baseline…", self._ask_for_baseline),
            button("Consent…", self.consent.emit),
            button("End their session…", self.end.emit),
        )
        shown = [self.signals, self.stress] if with_scores else [self.signals]
        panels = row(*((Pane(card(column(panel), 12)), 1) for panel in shown))
        bottom = row((self.note, 1), self._noted, gap=20)
        fill(self, column(top, (panels, 1), bottom))
        self._frames = QTimer(self, interval=_FRAME_MS)
        self._frames.timeout.connect(lambda: self.signals.scroll_to(wearer.now_s - self._behind_s))
        self._frames.start()

    def show_standing(self, standing: Standing) -> None:
        saved_s = self.wearer.recording.saved_until_s
        show_text(self._badge, standing.badge, "caution")
        parts = [f"Saved to {minutes(saved_s)}"]
        parts += [f"traces {self._behind_s:.0f} s behind"] * bool(self._behind_s)
        parts += [standing.about] * (self.wearer.baseline_left_s is not None)
        parts += [standing.signal.advice or standing.signal.summary] * (not standing.heart_rate_bpm)
        self._state.setText("  ·  ".join(parts))
        self.signals.refresh(saved_s - self._behind_s + 0.5)
        self.stress.refresh(max(0.0, saved_s - self._behind_s), standing.badge)

    def _save_note(self) -> None:
        if text := self.note.text().strip():
            self.wearer.note(text)
            self.note.clear()
            show_text(self._noted, f"✓ Noted at {minutes(self.wearer.now_s)}", "good")

    def _ask_for_baseline(self) -> None:
        advice = (
            f"Ask them to keep still for {minutes(self.wearer.ticket.baseline_s)}, and to send one"
            " calm voice message. Scores after that are relative to it."
        )
        ask_first(self, "Take a new baseline?", advice, "Begin", self.wearer.begin_baseline)
