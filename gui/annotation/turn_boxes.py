"""Turns as boxes over the sound, coloured by speaker."""

from collections.abc import Sequence
from operator import attrgetter

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QBrush, QColor, QPainter, QPen

from gui.look.theme import font, look, px
from gui.plots.lanes import faded, series_colour
from gui.plots.sound import Stretch
from study.annotation.records import Turn

_NARROWEST_PX = 8  # on average; narrower turns are drawn as one band


def caption(turn: Turn) -> str:
    state = "Dropped" if turn.dropped else "Held" if turn.withheld else ""
    return "  ·  ".join(filter(None, [state, turn.speaker, turn.text.replace("\n", " ")]))


class TurnBoxes:
    def __init__(self, turns: Sequence[Turn], speakers: Sequence[str]) -> None:
        self._turns = turns
        self._places = {speaker: index for index, speaker in enumerate(speakers)}
        self._starts_s, self._ends_s, self._channels = (
            np.fromiter(map(attrgetter(field), turns), float)
            for field in ("start_s", "end_s", "channel")
        )

    def between(self, start_s: float, end_s: float, channel: int) -> list[Turn]:
        return [self._turns[index] for index in self._indices(start_s, end_s, channel)]

    def paint(self, painter: QPainter, lane: Stretch, channel: int, chosen: Turn | None) -> None:
        painter.setFont(font(0.86, bold=True))
        seen = self._indices(lane.start_s, lane.end_s, channel)
        if len(seen) * _NARROWEST_PX > lane.area.width():
            self._paint_band(painter, lane, seen)
        else:
            for turn in (self._turns[index] for index in seen):
                if not chosen or turn.id != chosen.id:
                    self._paint_box(painter, lane, turn, chosen=False)
        if chosen and chosen.channel == channel:
            self._paint_box(painter, lane, chosen, chosen=True)

    def _indices(self, start_s: float, end_s: float, channel: int) -> np.ndarray:
        inside = (self._ends_s > start_s) & (self._starts_s < end_s)
        return np.flatnonzero(inside & (self._channels == channel))

    def _paint_band(self, painter: QPainter, lane: Stretch, seen: np.ndarray) -> None:
        times_s = lane.columns(1)
        covered = np.sort(self._starts_s[seen]).searchsorted(times_s) > np.sort(
            self._ends_s[seen]
        ).searchsorted(times_s)
        colour, top = QColor(look().accent), lane.area.top()
        for first, stop in (
            np.flatnonzero(np.diff(covered, prepend=0, append=0)).reshape(-1, 2).tolist()
        ):
            painter.fillRect(first, int(top), stop - first, px(1.5), colour)

    def _paint_box(self, painter: QPainter, lane: Stretch, turn: Turn, *, chosen: bool) -> None:
        colour = series_colour(self._places.get(turn.speaker, 0))
        if not turn.in_use:
            colour = look().faint if turn.dropped else look().caution
        box = lane.box(turn.start_s, turn.end_s).adjusted(0, 1, 0, 0)
        tab = QRectF(box.left(), box.top(), box.width(), px(1.5))
        upper = QRectF(box.left(), box.top(), box.width(), box.height() / 2)
        pattern = Qt.BrushStyle.SolidPattern if turn.in_use else Qt.BrushStyle.BDiagPattern
        painter.fillRect(upper, QBrush(faded(colour, 34 if turn.in_use else 150), pattern))
        painter.fillRect(tab, QColor(look().card))
        painter.fillRect(tab, faded(colour, 255 if chosen else 70))
        painter.setPen(QPen(faded(colour, 255 if chosen else 150), 3 if chosen else 1))
        painter.drawRect(box)
        if (room := tab.intersected(lane.area).adjusted(5, 0, -3, 0)).width() > px(1.5):
            words = painter.fontMetrics().elidedText(
                caption(turn)[:300], Qt.TextElideMode.ElideRight, int(room.width())
            )
            painter.setPen(QColor(look().card if chosen else look().text))
            painter.drawText(room, Qt.AlignmentFlag.AlignVCenter, words)
