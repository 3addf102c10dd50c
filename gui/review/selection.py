"""A stretch of the timeline with edges to drag, shown in every lane."""

import pyqtgraph as pg
from PySide6.QtCore import QObject, QSignalBlocker, Signal

from gui.look.theme import look
from gui.plots.lanes import faded
from gui.plots.plot import Plot
from study.signals import Span


class Selection(QObject):
    moved = Signal(tuple)

    def __init__(self, end_s: float, parent: QObject) -> None:
        super().__init__(parent)
        self._end_s = end_s
        self.regions: list[pg.LinearRegionItem] = []
        self.span: Span | None = None

    def show_in(self, plot: Plot) -> None:
        self.regions.append(region := pg.LinearRegionItem(bounds=(0, self._end_s)))
        region.mouseDragEvent = lambda _: None  # only its edges move, so a drag still pans
        region.hoverEvent = lambda _: None
        region.sigRegionChanged.connect(self._follow)
        plot.add(region)
        _restyle(region)
        self.select(self.span)

    def select(self, span: Span | None) -> None:
        self.span = span
        for region in self.regions:
            region.setVisible(span is not None)
        if span:
            self._place(span)

    def restyle(self) -> None:
        for region in self.regions:
            _restyle(region)

    def _follow(self, moved: pg.LinearRegionItem) -> None:
        start_s, end_s = map(float, moved.getRegion())
        self.span = start_s, end_s
        self._place(self.span, but=moved)
        self.moved.emit(self.span)

    def _place(self, span: Span, but: pg.LinearRegionItem | None = None) -> None:
        for region in (region for region in self.regions if region is not but):
            with QSignalBlocker(region):
                region.setRegion(span)


def _restyle(region: pg.LinearRegionItem) -> None:
    region.setBrush(faded(look().accent, 40))
    for edge in region.lines:
        edge.setPen(pg.mkPen(look().accent, width=3))
        edge.setHoverPen(pg.mkPen(look().accent, width=6))
