"""What the supervisor of a team must be told, most urgent first."""

import itertools
from collections.abc import Mapping

from acquisition import sounds
from acquisition.playback import Player
from gui.session.alerts import Alert
from workflows.field.standing import Standing
from workflows.field.watch import Watch
from workflows.field.wearer import Wearer
from workflows.wording import listed, minutes

_CHIME_BLOCKS = 10


class TeamAlerts:
    def __init__(self, watch: Watch) -> None:
        self._watch = watch
        self._player = Player(lambda _: None)  # with no speakers, the banner still says it
        self._silent: set[str] = set()

    def current(self, standings: Mapping[Wearer, Standing]) -> Alert:
        """It sounds once for each wearer who goes silent."""
        watch, active = self._watch, self._watch.active()
        silent = {w.code: s.since_data_s or 0 for w, s in standings.items() if s.is_silent}
        if silent.keys() - self._silent:
            self._player.play(itertools.islice(sounds.alarm(), _CHIME_BLOCKS))
        self._silent = set(silent)
        alarms = [watch.link_problem, *(w.recording.alarm() for w in watch.wearers)]
        lines = [*itertools.islice(filter(None, alarms), 1)]
        if silent:
            named = [f"{code} for {minutes(age_s)}" for code, age_s in silent.items()]
            lines.append(f"Silent: {listed(named, 6)}. Check on them, and on their sensor.")
        lines += [f"{w.code}: {w.problem}" for w in watch.wearers if w.problem][-1:]
        if lines:
            return Alert("\n".join(f"▲ {line}" for line in lines), "danger")
        if not watch.link_is_on and any(w.ticket.header.is_linked for w in active):
            return Alert("The link is off, so no phone or relay can send.", "caution")
        return Alert(next(filter(None, (w.recording.warning() for w in active)), ""), "caution")

    def close(self) -> None:
        self._player.close()
