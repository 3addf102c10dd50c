"""One wearer at a glance."""

from collections.abc import Sequence
from html import escape

from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QFrame, QSizePolicy, QWidget

from gui.look.theme import look, px
from gui.look.widgets import column, fill, label, restyle, row, show_text
from gui.session.signals_panel import MARKS
from study.scores import SCORE_INTERVAL_S, Score
from workflows.field.standing import TREND_S, Standing
from workflows.wording import minutes

_ARROWS = {"rising": "↗", "steady": "→", "falling": "↘"}
_SHORTEST_SPAN_S = 180.0


class _Trend(QWidget):
    """The last minutes' scores, from 0 to 100, around the line at 50."""

    def __init__(self) -> None:
        super().__init__()
        self.scores: Sequence[Score] = ()

    def paintEvent(self, event: QPaintEvent) -> None:
        if not (scored := [(s.time_s, s.stress) for s in self.scores if s.stress is not None]):
            return
        area, end_s = self.rect().toRectF().adjusted(3, 3, -3, -3), self.scores[-1].time_s
        span_s = min(TREND_S, max(_SHORTEST_SPAN_S, end_s - scored[0][0]))
        with QPainter(self) as painter:
            painter.setPen(QPen(QColor(look().edge), 1, Qt.PenStyle.DashLine))
            painter.drawLine(0, self.height() // 2, self.width(), self.height() // 2)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(QColor(look().accent), px(0.15), c=Qt.PenCapStyle.RoundCap))
            before = None
            for time_s, stress in scored:
                x = area.right() - area.width() * (end_s - time_s) / span_s
                point = QPointF(x, area.bottom() - area.height() * stress / 100)
                is_joined = before and time_s - before[0] < 1.5 * SCORE_INTERVAL_S
                painter.drawLine(before[1] if before and is_joined else point, point)
                before = time_s, point


class Tile(QFrame):
    opened = Signal()

    def __init__(self, code: str, *, with_scores: bool) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.setAccessibleName(code)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Minimum)
        self._with_scores = with_scores
        self.signal, self.score = label(role="verdict"), label(role="number")
        self.trend, self.about = label(role="verdict"), label(role="small")
        self.heart, self.age = label(role="verdict"), label(role="small")
        self._curve, self._badge, self.report = _Trend(), label(role="verdict"), label(role="small")
        content = column(
            row(label(code, "heading"), self._badge, 1, self.signal, gap=6),
            (row(self.score, self.trend, (self._curve, 1), gap=8), 1),
            row(self.about, 1, self.report),
            row(self.heart, 1, self.age),
            gap=0,
        )
        fill(self, content, 7)

    def show_standing(self, standing: Standing, *, with_badge: bool) -> None:
        """The badge is needed only where the team's own does not hold for all."""
        show_text(self._badge, standing.badge.lower() * with_badge, "caution")
        self.report.setText("" if standing.self_report is None else f"◆ {standing.self_report}")
        mark, tone = MARKS[standing.signal.level]
        show_text(self.signal, f"{mark} {standing.signal.summary}", tone)
        restyle(self, tone="danger" if standing.is_silent else "")
        self.setToolTip(standing.signal.advice and f"<p>{escape(standing.signal.advice)}</p>")
        stress = standing.score.stress if standing.score and self._with_scores else None
        self.score.setText("–" if stress is None else f"{stress:.0f}")
        trend = standing.trend * self._with_scores
        self.trend.setText(f"{_ARROWS[trend]} {trend}" if trend else "")
        self.about.setText(standing.about or " ")
        rate = f"{standing.heart_rate_bpm:.0f}" if standing.heart_rate_bpm else "–"
        self.heart.setText(f"♥ {rate} beats/min")
        age_s = standing.since_data_s
        ago = age_s is not None and (f"{age_s:.0f} s" if age_s < 60 else minutes(age_s))
        self.age.setText(f"data {ago} ago" if ago else "no data")
        if self._with_scores and standing.recent != self._curve.scores:
            self._curve.scores = standing.recent
            self._curve.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self.opened.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Space, Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.opened.emit()
        else:
            super().keyPressEvent(event)
