"""A stretch of the timeline with edges to drag, shown in every lane."""

from collections.abc import Sequence

import pyqtgraph as pg
from PySide6.QtCore import QObject, Signal

from gui.look.theme import look
from gui.plots.lanes import faded
from study.signals import Span


class Selection(QObject):
    moved = Signal()

    def __init__(self, plots: Sequence[pg.PlotItem], end_s: float, parent: QObject) -> None:
        super().__init__(parent)
        self.regions = [pg.LinearRegionItem(bounds=(0, end_s)) for _ in plots]
        for plot, region in zip(plots, self.regions, strict=True):
            region.mouseDragEvent = lambda _: None  # only its edges move, so a drag still pans
            region.hoverEvent = lambda _: None
            region.sigRegionChanged.connect(self._follow)
            plot.addItem(region, ignoreBounds=True)
        self.select(None)

    @property
    def span(self) -> Span:
        start_s, end_s = self.regions[0].getRegion()
        return float(start_s), float(end_s)

    def select(self, span: Span | None) -> None:
        for region in self.regions:
            region.setVisible(span is not None)
        if span:
            self.regions[0].setRegion(span)

    def restyle(self) -> None:
        for region in self.regions:
            region.setBrush(faded(look().accent, 40))
            for edge in region.lines:
                edge.setPen(pg.mkPen(look().accent, width=3))
                edge.setHoverPen(pg.mkPen(look().accent, width=6))

    def _follow(self, moved: pg.LinearRegionItem) -> None:
        for region in (region for region in self.regions if region is not moved):
            region.blockSignals(True)
            region.setRegion(moved.getRegion())
            region.blockSignals(False)
        self.moved.emit()
