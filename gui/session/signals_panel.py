"""The live traces, each with its verdict and, where it has one, its rate."""

import math

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QWidget

from gui.look.theme import px
from gui.look.widgets import column, fill, label, show_text
from gui.plots.lanes import TITLES
from gui.session.trace import AHEAD_S, SPANS_S, Trace
from study.scores import Verdict
from study.signals import MIC_LEVEL, heart_channels
from workflows.monitor import Monitor

# Drawn this far in the past, so that packets that come in bursts still scroll evenly.
_DELAY_S = {MIC_LEVEL: 0.3, "resp": 1.3, "eda": 1.3, "temp": 1.3}
_SENSOR_DELAY_S = 0.85
_HEARTS = "ecg", "rr", "bvp"
MARKS = {"good": ("✓", "good"), "waiting": ("…", "quiet"), "poor": ("▲", "danger")}


class _Lane:
    def __init__(self, channel: str) -> None:
        self.channel = channel
        self.trace = Trace(channel)
        self.verdict = label(role="verdict")
        self.rate, self.rate_caption = label(role="number"), label(role="small")
        self.words = fill(
            QWidget(), column(1, label(TITLES[channel], "heading"), self.verdict, 1, gap=0)
        )
        self.figures = fill(QWidget(), column(1, self.rate, self.rate_caption, 1, gap=0))
        for text in (self.rate, self.rate_caption):
            text.setAlignment(Qt.AlignmentFlag.AlignRight)
        self.read_until_s = 0.0


class SignalsPanel(QWidget):
    def __init__(self, monitor: Monitor) -> None:
        super().__init__()
        self._monitor = monitor
        self.lanes = {c: _Lane(c) for c in SPANS_S}
        self._grid = QGridLayout()
        self._grid.setVerticalSpacing(4)
        for index, lane in enumerate(self.lanes.values()):
            for position, part in enumerate((lane.words, lane.trace, lane.figures)):
                self._grid.addWidget(part, index, position)
        self._grid.setColumnStretch(1, 1)
        fill(self, self._grid)

    def verdicts(self) -> dict[str, Verdict]:
        """For each signal that a chosen device gives. Beat intervals show only if they are used."""
        found = {channel: self._monitor.verdict(channel) for channel in self.lanes}
        streams = self._monitor.session.streams()
        if found["ecg"] or heart_channels(streams) == ["bvp"]:
            found["rr"] = None
        return {channel: verdict for channel, verdict in found.items() if verdict}

    def refresh(self, until_s: float = math.inf) -> None:
        """Read what has been saved since the last time."""
        session, verdicts = self._monitor.session, self.verdicts()
        streams = session.streams()
        with_rate = "resp", next((name for name in _HEARTS if name in verdicts), "")
        self._grid.setColumnMinimumWidth(0, px(7.8))
        self._grid.setColumnMinimumWidth(2, px(5.3))
        for index, (channel, lane) in enumerate(self.lanes.items()):
            is_shown = channel in verdicts
            for part in (lane.words, lane.trace, lane.figures):
                wanted = is_shown and (part is not lane.figures or channel in with_rate)
                if part.isHidden() == wanted:
                    part.setVisible(wanted)
            self._grid.setRowStretch(index, (3 if index < 2 else 2) * is_shown)
            if verdict := verdicts.get(channel):
                mark, tone = MARKS[verdict.level]
                show_text(lane.verdict, f"{mark} {verdict.summary}", tone)
            if verdict and channel in streams:
                end_s = min(until_s, session.extent(channel)[1])
                if end_s != lane.read_until_s:
                    lane.read_until_s = end_s
                    lane.trace.show_signal(
                        session.read(channel, end_s - lane.trace.span_s - AHEAD_S, until_s)
                    )
        self._show_rates()

    def scroll_to(self, now_s: float) -> None:
        for channel, lane in self.lanes.items():
            lane.trace.scroll_to(now_s - _DELAY_S.get(channel, _SENSOR_DELAY_S))

    def _show_rates(self) -> None:
        vitals = self._monitor.vitals
        heart_bpm, usual_bpm = (vitals.heart_rate_bpm, vitals.baseline_bpm) if vitals else (0, 0)
        heart = heart_bpm, "beats/min" + (f"\nrest: {usual_bpm:.0f}" if usual_bpm else "")
        breathing = vitals and vitals.breaths_per_min, "breaths/min"
        for channel, (rate, caption) in [*((name, heart) for name in _HEARTS), ("resp", breathing)]:
            self.lanes[channel].rate.setText(f"{rate:.0f}" if rate else "–")
            self.lanes[channel].rate_caption.setText(caption)
