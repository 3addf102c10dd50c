"""The team: a tile for each wearer, and behind each their console."""

import time
from collections.abc import Callable, Iterator
from functools import partial

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QStackedWidget, QWidget

from gui.consent.participant_dialog import ParticipantDialog
from gui.field.alerts import TeamAlerts
from gui.field.console import WearerConsole
from gui.field.curves import NOT_FOR_SAFETY
from gui.field.grid import Grid
from gui.field.invitation_dialog import InvitationDialog
from gui.field.link_dialog import LinkDialog
from gui.field.tile import Tile
from gui.field.wearer_dialog import WearerDialog
from gui.help.error_dialog import error_notice
from gui.look.background import Background
from gui.look.dialog import ask_first
from gui.look.stepwise import Stepwise
from gui.look.top_bar import back_link, top_bar
from gui.look.widgets import (
    banner,
    button,
    choices,
    column,
    empty_card,
    fill,
    label,
    row,
    show_text,
)
from study.errors import StresslabError
from study.live import LiveSession
from workflows.enrolment import known_participant
from workflows.field.past import PastWatch, past_watches
from workflows.field.standing import Standing, standing_of, unheard_warning
from workflows.field.watch import Watch
from workflows.field.wearer import Wearer
from workflows.wording import counted

_POLL_MS = 100
_TILES_EVERY_S = 0.5
_TOAST_S = 6.0
_EMPTY = (
    "Each wearer gets a session of their own. Their signals come from a sensor on this computer,"
    " or from their phone or a relay over the link."
)


class FieldScreen(QWidget):
    left = Signal()
    finished = Signal(list, str)  # the sessions, and what went wrong, if anything did

    def __init__(self, watch: Watch) -> None:
        super().__init__()
        self.watch, self._study = watch, watch.study
        self._with_scores = not watch.study.settings.hide_predictions
        self._alerts = TeamAlerts(watch)
        self.tiles: dict[Wearer, Tile] = {}
        self._standings: dict[Wearer, Standing] = {}
        self._shown_at: dict[Wearer, float] = {}
        self.console: WearerConsole | None = None
        self._toast, self._toast_until = "", 0.0
        self._is_ending = False
        self._then: Callable[[], object] | None = None

        self.grid, self.banner = Grid(16, (7.3, 12), columns=3), banner()
        self._count, self._badge = label(role="muted"), label(role="badge")
        self._earlier = column(gap=0)
        self._empty = empty_card("Nobody is being watched", _EMPTY, fill(QWidget(), self._earlier))
        self._pages = QStackedWidget()
        self._pages.addWidget(self._empty)
        self._pages.addWidget(self.grid)
        self.link = button("", self._edit_link)
        self.add = button("Add a wearer…", self._ask_for_wearer, "primary")
        self.end = button("End the watch…", self.ask_to_end)
        self._back = back_link(self._study.name, self._leave)
        self._error = banner()
        self.setFocusProxy(self.add)
        actions = self.link, self.end, self.add
        top = top_bar(self._back, "Team", self._count, self._badge, 1, *actions)
        bottom = row(1, label(NOT_FOR_SAFETY, "small"))
        fill(self, column(top, self.banner, self._error, (self._pages, 1), bottom, gap=8), 12)

        listing = Background(self)
        listing.done.connect(self._offer_earlier)
        listing.start(partial(past_watches, self._study))
        self._timer, self._round = QTimer(self, interval=_POLL_MS), Stepwise(self)
        self._timer.timeout.connect(self._poll)
        self._timer.start()
        self._show_team()

    def _poll(self) -> None:
        if not self._round.isActive():
            self._round.run(self._polling())

    def _polling(self) -> Iterator[object]:
        """A wearer at a time, so that keys and clicks get a turn between them."""
        yield from self.watch.polling()
        for wearer in self.watch.wearers[len(self.tiles) :]:
            self._add_tile(wearer)
            self._show_standing(wearer)
            self._show_team()
            yield wearer
        due_at = time.monotonic() - _TILES_EVERY_S
        for wearer in [w for w in self.tiles if self._shown_at.get(w, 0) <= due_at]:
            self._show_standing(wearer)
            yield wearer
        self._show_team()
        if self.watch.is_over and (self._is_ending or self._has_run()):
            self._close()
            paths = [w.recording.path for w in self.watch.wearers if w.recording.path.exists()]
            problems = dict.fromkeys(w.problem for w in self.watch.wearers if w.problem)
            if self._then and not problems:
                self._then()
            else:
                self.finished.emit(paths, " ".join(problems))

    def ask_to_end(
        self, wearer: Wearer | None = None, then: Callable[[], object] | None = None
    ) -> None:
        def end() -> None:
            self._show_tiles()
            self._is_ending, self._then = wearer is None, then
            (wearer or self.watch).finish()

        detail = "All that has arrived is saved. Nothing can be added afterwards."
        if warning := unheard_warning([wearer] if wearer else self.watch.active()):
            detail += f"\n\n▲ {warning} Wait for them if you can."
        what = f"{wearer.code}’s session" if wearer else "the watch"
        ask_first(self, f"End {what}?", detail, "End it", end)

    def may_leave(self, then: Callable[[], object]) -> bool:
        if self._timer.isActive() and not self.watch.is_over:
            self.ask_to_end(then=then)
            return False
        self._close()
        return True

    def show_error(self, error: BaseException) -> None:
        show_text(self._error, error_notice(error), "caution")

    def _has_run(self) -> bool:
        return any(wearer.recording.clock for wearer in self.watch.wearers)

    def _badges(self) -> set[str]:
        return {s.badge for s in self._standings.values() if s.since_data_s is not None}

    def _show_standing(self, wearer: Wearer) -> None:
        self._standings[wearer], self._shown_at[wearer] = standing_of(wearer), time.monotonic()
        with_badge = len(self._badges()) > 1
        self.tiles[wearer].show_standing(self._standings[wearer], with_badge=with_badge)

    def _show_team(self) -> None:
        watch, now, badges = self.watch, time.monotonic(), self._badges()
        if self.console and self.console.wearer.monitor:
            self.console.show_standing(self._standings[self.console.wearer])
        else:
            self._show_tiles()
        alert = self._alerts.current(self._standings)
        shown = (self._toast, "caution") if now < self._toast_until else (alert.text, alert.tone)
        show_text(self.banner, *shown)
        show_text(self._badge, "".join(badges) * (len(badges) == 1), "caution")
        self._count.setText(counted(len(watch.active()), "wearer") * bool(watch.wearers))
        self.link.setText(f"● Link on: {watch.link.address}" if watch.link_is_on else "○ Link off")
        self.end.setVisible(bool(watch.active()))
        self.add.setEnabled(not self._is_ending)
        self._back.setVisible(watch.is_over)

    def _add_tile(self, wearer: Wearer) -> None:
        self.tiles[wearer] = tile = Tile(wearer.code, with_scores=self._with_scores)
        tile.opened.connect(partial(self._show_console, wearer))
        self.grid.add(tile)

    def _show_tiles(self) -> None:
        if self.console:
            self._pages.removeWidget(self.console)
            self.console.deleteLater()
            self.console = None
        self._pages.setCurrentWidget(self.grid if self.tiles else self._empty)

    def _show_console(self, wearer: Wearer) -> None:
        if wearer.monitor is None:
            return
        self.console = console = WearerConsole(wearer, with_scores=self._with_scores)
        console.left.connect(self._show_tiles)
        console.invite.connect(partial(self._invite, wearer))
        console.consent.connect(partial(self._edit_consent, wearer))
        console.end.connect(partial(self.ask_to_end, wearer))
        self._pages.setCurrentIndex(self._pages.addWidget(console))
        self._show_team()

    def _ask_for_wearer(self) -> None:
        dialog = WearerDialog(self.watch, self)
        dialog.claimed.connect(self._take_on)
        dialog.open()

    def _take_on(self, live: LiveSession) -> None:
        wearer = self.watch.conduct(live)
        self._show_tiles()
        if wearer.ticket.header.is_linked:
            self._invite(wearer)

    def _invite(self, wearer: Wearer) -> None:
        if not self.watch.link_is_on:
            self._edit_link().accepted.connect(partial(self._invite, wearer))
            return
        try:
            InvitationDialog(self.watch, wearer, self).open()
        except StresslabError as error:
            self._tell(str(error))

    def _edit_link(self) -> LinkDialog:
        (dialog := LinkDialog(self.watch, self)).open()
        return dialog

    def _edit_consent(self, wearer: Wearer) -> None:
        try:
            dialog = ParticipantDialog(
                self._study, known_participant(self._study, wearer.code), self
            )
        except StresslabError as error:
            self._tell(str(error))
            return
        dialog.erase.connect(lambda _: self._tell("End the watch first, and erase them then."))
        dialog.open()

    def _offer_earlier(self, watches: list[PastWatch]) -> None:
        if watches:
            earlier = choices((past.title(), None) for past in watches)
            earlier.setMinimumContentsLength(24)
            show = button(
                "Show the curves", lambda: self._look_back(watches[earlier.currentIndex()])
            )
            self._earlier.addSpacing(16)
            self._earlier.addLayout(row(label("Earlier watches", "heading"), earlier, show))

    def _look_back(self, past: PastWatch) -> None:
        self._close()
        self.finished.emit(past.paths, "")

    def _tell(self, text: str) -> None:
        self._toast, self._toast_until = text, time.monotonic() + _TOAST_S

    def _leave(self) -> None:
        self._close()
        self.left.emit()

    def _close(self) -> None:
        if self._timer.isActive():
            self._timer.stop()
            self._round.stop()
            self._alerts.close()
            self.watch.close()
