"""One table of a study's participants and their sessions."""

from PySide6.QtCore import QTimer, Signal

from gui.look.rows import Rows
from gui.look.widgets import column, fill, label, row
from gui.overview.lazy import LazyPanel
from study.folder import Study
from study.progress import Progress
from workflows.analysis.wording import percent
from workflows.deviations import ENOUGH_COVERAGE
from workflows.listing import Listed, fill_in, list_study
from workflows.wording import minutes

_COLUMNS = {
    "Participant": 8,
    "Visit": 3.2,
    "Started": 10.4,
    "Protocol": 5.6,
    "Length": 5,
    "Ending": 8.2,
    "Signals": 6.1,
    "Coverage": 5.6,
    "Quality": 4.6,
    "Deviations": 5.9,
    "Ratings": 5.2,
    "Annotated": 5.8,
    "Backup": 5.9,
    "Standing": 0,
}
_SIGNALS = {"SIMULATED": "Simulated", "REPLAY": "Replayed", "": "Measured"}
_KEY = (
    "Coverage: how much arrived of the signal that has least. Quality: the time with a usable heart"
    f" signal. ▲ marks under {ENOUGH_COVERAGE:.0%}."
)
_NOTHING, _PENDING = "–", "…"


class SessionsTable(LazyPanel):
    """Both signals carry the row. `activated` is only for a row that has a session."""

    chosen = Signal(object)
    activated = Signal(object)

    def __init__(self, study: Study) -> None:
        super().__init__("Reading the sessions…")
        self._study, backing_up = study, study.settings.backup_folder is not None
        self._headings = [heading for heading in _COLUMNS if heading != "Backup" or backing_up]
        self.rows = Rows({heading: _COLUMNS[heading] for heading in self._headings}, self._cells)
        self.rows.chosen.connect(self.chosen)
        self.rows.activated.connect(self._activate)
        self.setFocusProxy(self.rows)
        self._footnote = label(role="small", wrap=True)
        self._repainting = QTimer(self, interval=300)
        self._repainting.timeout.connect(self._repaint)
        self.rows.chosen.connect(self._repaint)
        fill(self, column((self.rows, 1), row((self._footnote, 3), (self.tasks, 2)), gap=4))
        self.reload()

    @property
    def current(self) -> Listed | None:
        current: Listed | None = self.rows.current
        return current

    def reload(self) -> None:
        """The chosen row stays so. At first it is the session that was saved last."""
        rows, chosen = list_study(self._study), self.current

        def nearness(index: int) -> tuple[bool, bool, float]:
            path, code = rows[index].path, rows[index].participant
            same_person = chosen is not None and chosen.participant == code
            same_row = chosen is not None and same_person and chosen.path == path
            return same_row, same_person, path.stat().st_mtime if path else 0

        self.rows.show_items(rows, max(range(len(rows)), key=nearness, default=0))
        super().reload()

    def _start(self) -> None:
        super()._start()
        self._repainting.start()

    def _work(self, progress: Progress) -> None:
        fill_in(self._study, self.rows.items, progress)

    def _show_result(self, _result: None) -> None:
        self._repaint()

    def _repaint(self) -> None:
        self.rows.viewport().update()
        chosen = self.current  # its standing may be too long for its column
        standing = chosen and chosen.standing and f"{chosen.participant}: {chosen.standing}."
        self._footnote.setText(standing or _KEY)
        if not self.tasks.busy:
            self._repainting.stop()

    def _activate(self) -> None:
        if self.current and self.current.path:
            self.activated.emit(self.current)

    def _cells(self, listed: Listed) -> list[str]:
        cells = {
            "Participant": listed.participant or "Rehearsal",
            "Ending": listed.outcome.capitalize() or (_PENDING if listed.path else "No session"),
            "Standing": listed.standing,
        }
        if summary := listed.summary:
            waiting = _PENDING if summary.finished else _NOTHING
            cells |= {
                "Visit": str(summary.visit),
                "Started": f"{summary.started_at:%Y-%m-%d %H:%M}"
                if summary.started_at
                else _NOTHING,
                "Protocol": summary.protocol,
                "Length": minutes(summary.length_s),
                "Signals": _SIGNALS[summary.badge],
                "Coverage": _share(listed.signals.coverage) if listed.signals else waiting,
                "Quality": _share(listed.signals.quality) if listed.signals else waiting,
                "Deviations": _NOTHING if summary.deviations is None else str(summary.deviations),
                "Ratings": "{} of {}".format(*summary.ratings) if summary.ratings[1] else _NOTHING,
                "Annotated": f"{100 * a[0] // a[1]}%" if (a := listed.annotated) else _NOTHING,
                "Backup": "✓ Copied" if summary.backed_up else "▲ None",
            }
        return [cells.get(heading, "") for heading in self._headings]


def _share(share: float | None) -> str:
    return _NOTHING if share is None else "▲ " * (share < ENOUGH_COVERAGE) + percent(share)
