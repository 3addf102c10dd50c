"""The scores to show: those that were saved or, for an import or after a correction, new ones."""

from PySide6.QtCore import Signal

from gui.look.widgets import column, fill
from gui.overview.lazy import LazyPanel
from study.progress import Progress
from study.scores import Score
from study.session.corrected import CorrectedSession
from workflows.analysis.figures import SessionFigures, figures_of


class Scoring(LazyPanel):
    changed = Signal()

    def __init__(self, session: CorrectedSession) -> None:
        super().__init__("Scoring…")
        self._session = session
        fill(self, column(self.tasks))
        self.scores, self.heart_rates = list[Score](), list[tuple[float, float]]()
        self._has_begun = self._is_needed = False

    def begin(self) -> None:
        """Not while the screen is being built, which takes long enough."""
        if not self._has_begun:
            self._has_begun = True
            self.reload()

    def reload(self) -> None:
        """Those from before a correction are never shown after it."""
        self.scores, self.heart_rates = self._session.scores(), self._session.heart_rates()
        self._is_needed = not self._session.is_as_recorded and self._session.finished
        super().reload()
        self.changed.emit()

    def stop(self) -> None:
        self._is_needed = False
        self.tasks.cancel()

    def _start(self) -> None:
        if self._is_needed:
            super()._start()

    def _work(self, progress: Progress) -> SessionFigures:
        (figures,) = figures_of([self._session.path], progress)
        return figures

    def _show_result(self, figures: SessionFigures) -> None:
        if self._is_needed and not self._due:
            self.scores, self.heart_rates = figures.scores, figures.heart_rates
            self.changed.emit()
