"""The offer to go on with a session that was cut off."""

from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from itertools import islice
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from gui.look.widgets import button, card, column, fill, label, row
from study.errors import StresslabError
from study.folder import Study
from study.live import LiveSession
from workflows.recovery import abandoned, describe_all

_MOST_SHOWN = 3


class CutOffSessions(QWidget):
    rejoin = Signal(LiveSession)
    end = Signal(LiveSession)

    def __init__(self, study_folders: Iterable[Path]) -> None:
        super().__init__()
        found: list[LiveSession] = []
        for folder in study_folders:
            with suppress(StresslabError, OSError):  # that study says why when it is opened
                found += abandoned(Study(folder))
        offers = column()
        for cut_off in islice(describe_all(found), _MOST_SHOWN):
            words = label(cut_off.title, "heading", wrap=True), label(cut_off.detail, wrap=True)
            actions = [button("Finish and keep it", partial(self.end.emit, cut_off.live))]
            if cut_off.must_rejoin:
                actions.clear()
            if cut_off.can_rejoin:
                actions.append(button("Rejoin", partial(self.rejoin.emit, cut_off.live), "primary"))
            offer = card(row((column(*words, gap=2), 1), *actions))
            offer.setProperty("tone", "danger" if cut_off.must_rejoin else "caution")
            offers.addWidget(offer)
        fill(self, offers)
        if not found:
            self.hide()
