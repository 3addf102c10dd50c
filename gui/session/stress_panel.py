"""Predicted stress: the latest score or why there is none, the curve, and what the model knows."""

import math
from typing import Any

from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QWidget

from gui.look.theme import look
from gui.look.widgets import column, fill, is_restyling, label, row, show_text
from gui.plots.plot import Plot, view_of
from gui.plots.stress import LEGEND, StressPlot
from processing.reasons import EXPLANATIONS, Reason
from study.scores import SCORE_INTERVAL_S
from study.session.reader import Session
from study.signals import is_wrist_alone

_MOST_POINTS = 130


class StressPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._shown: object = None
        self._meaning = ""
        self.score = label(role="display")
        self._heading = label("Predicted stress", "heading")
        self.detail = label(role="muted", wrap=True)
        self._models: dict[str, Any] = {}
        self._plot = Plot(time_axis=True)
        self.view = view_of(self._plot)
        self.stress = StressPlot(self._plot)
        self._restyle()
        self.model_line = label(role="small", wrap=True)
        top = row((column(self._heading, self.detail, 1, gap=0), 1), self.score)
        fill(self, column(top, (self.view, 1), label(LEGEND, "small"), self.model_line, gap=2))

    def changeEvent(self, event: QEvent) -> None:
        if is_restyling(event):
            self._restyle()

    def refresh(self, now_s: float, badge: str) -> None:
        """The plot is redrawn only when there is news, so its length costs a frame nothing."""
        steps = self._session.steps()
        news = (
            self._session.score_rows(),
            len(steps),
            steps and steps[-1].stress,
            now_s // SCORE_INTERVAL_S,
            badge,
            self._name_the_models(),
        )
        if news == self._shown:
            return
        self._shown, scores = news, self._session.scores()
        self._heading.setText(
            f"Predicted stress ({badge.lower()})" if badge else "Predicted stress"
        )
        self.stress.show(scores, steps, now_s, _MOST_POINTS)
        self._plot.box.setXRange(0, max(300, 60 * math.ceil(1.04 * now_s / 60)), padding=0.02)
        latest = scores[-1] if scores and now_s - scores[-1].time_s < 3 * SCORE_INTERVAL_S else None
        if latest and latest.stress is not None:
            self.score.setText(f"{latest.stress:.0f}")
            parts = [
                f"{name} {value:.0f}"
                for name, value in latest.modalities.items()
                if name != "wrist"
            ]
            about = f"Likely {latest.low:.0f} to {latest.high:.0f}."
            if "voice" in latest.modalities:
                about += f" From {' and '.join(parts)}."
            if "wrist" in latest.modalities and not is_wrist_alone(self._session.streams()):
                about += " The wrist stands in for the chest."
            show_text(self.detail, f"{about} {self._voice_advice() or self._meaning}")
        else:
            reason = (
                latest.reason if latest else "scoring is behind" if scores else Reason.WARMING_UP
            )
            self.score.setText("")
            show_text(self.detail, f"No score: {reason}. {EXPLANATIONS.get(reason, '')}")

    def _name_the_models(self) -> str:
        """The scorer logs them when it starts. Which one serves depends on the sensors."""
        if not self._models:
            logged = (event.details for event in self._session.events() if event.kind == "model")
            self._models = next(logged, {})
        if self._models:
            key = "wrist_summary" if is_wrist_alone(self._session.streams()) else "summary"
            self.model_line.setText(self._models[key])
            self._meaning = "Rest lies below 50." * self._models["shipped"]
        return self.model_line.text()

    def _voice_advice(self) -> str:
        vitals = self._session.latest_vitals()
        return vitals.verdicts["voice"].advice if vitals and "voice" in vitals.verdicts else ""

    def _restyle(self) -> None:
        self.view.setBackground(look().card)
        self.stress.restyle()
