"""A watch: a team's sessions, recorded and scored together, and the link that feeds them."""

import secrets
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from acquisition.sensors import DRIVERS, MEASURE_NOBODY, channels_of, split_spec
from study.errors import StresslabError
from study.folder import Study
from study.live import LiveSession
from study.participant import Participant
from workflows.children import Child, Host, allow_many_open_files
from workflows.claiming import claim_session
from workflows.field.lenders import check_lender
from workflows.field.link.settings import LinkSettings, read_link_settings, save_link_settings
from workflows.field.link.tokens import issue_token, token_of
from workflows.field.team import take_role, team_sessions
from workflows.field.wearer import Wearer
from workflows.recording import CHILDREN, RunningRecording
from workflows.recovery import first_to_rejoin

MOST_WEARERS = 50
USUAL_BASELINE_S = 120.0


@dataclass(frozen=True)
class Enlistment:
    participant: Participant
    devices: Sequence[str] = ()  # with none, their signals come over the link
    baseline_s: float = USUAL_BASELINE_S
    baseline_from: str = ""  # the name of an earlier session of theirs


class Watch:
    """Nothing here blocks for long, so a window can poll it."""

    def __init__(
        self,
        study: Study,
        *,
        real_time: bool = True,
        finishing: bool = False,
        gradually: bool = False,
    ) -> None:
        """It rejoins a team that was cut off, unless that was long ago or it is `finishing`.

        If `gradually`, its wearers come back as it is polled.
        """
        if (lock := take_role(study, "watch", wait_s=0.2)) is None:
            raise StresslabError(f"Another Stresslab is watching a team of {study.name}; use it.")
        self.study, self._lock, self._real_time = study, lock, real_time
        allow_many_open_files()
        self.hosts = [Host(module) for module in CHILDREN]
        self.server = Child("workflows.field.link", study.folder)
        self.link, self.link_problem = read_link_settings(study), ""
        cut_off = team_sessions(study)
        recent = first_to_rejoin(cut_off)
        self.team = recent.live.team() if recent else secrets.token_hex(4)
        self.wearers: list[Wearer] = []
        self._to_rejoin = [(live, finishing or live.team() != self.team) for live in cut_off]
        while self._to_rejoin and not gradually:
            self._rejoin_one()

    @property
    def link_is_on(self) -> bool:
        return self.link.on_for == self.team

    @property
    def is_over(self) -> bool:
        return not self._to_rejoin and all(wearer.recording.ended for wearer in self.wearers)

    def active(self) -> list[Wearer]:
        return [w for w in self.wearers if not (w.recording.finishing or w.recording.ended)]

    def claim(self, who: Enlistment) -> LiveSession:
        """It reads and test-writes, so a window does this on another thread. Then `conduct` it."""
        person, others = who.participant, self.active()
        if any(w.code == person.code and not w.recording.ended for w in self.wearers):
            raise StresslabError(f"{person.code} is in the team already; check the code.")
        if len(others) >= MOST_WEARERS:
            raise StresslabError(f"A team has {MOST_WEARERS} wearers at most.")
        for spec in who.devices:
            _check_is_their_own(spec, others)
        channels_of(who.devices)  # a mistyped file or address is refused now
        if who.baseline_from:
            check_lender(self.study, person.code, who.baseline_from, who.devices)
        return claim_session(
            self.study,
            person,
            who.devices,
            real_time=self._real_time,
            baseline_s=who.baseline_s,
            baseline_from=who.baseline_from,
            team=self.team,
            language=person.language,
        )

    def conduct(self, live: LiveSession, *, closing: bool = False) -> Wearer:
        self.wearers.append(Wearer(RunningRecording(live, closing=closing, hosts=self.hosts)))
        return self.wearers[-1]

    def poll(self) -> list[Wearer]:
        """Those of whom there may be news."""
        return list(filter(None, self.polling()))

    def polling(self) -> Iterator[Wearer | None]:
        """The same, a step at a time."""
        while self._to_rejoin:
            yield self._rejoin_one()
        if self.link_is_on and self.active() and not self.server.running:
            self._start_the_link()
            yield None
        yield from (w if w.poll() else None for w in self.wearers if not w.recording.ended)

    def turn_link_on(self, settings: LinkSettings) -> None:
        """A mistake in the settings leaves a link that is on as it is."""
        settings.check()
        if (settings.address, settings.port) == (self.link.address, self.link.port):
            self.turn_link_off()
        settings.listen().close()
        self.turn_link_off()
        self.link = settings.model_copy(update={"on_for": self.team})
        save_link_settings(self.study, self.link)

    def turn_link_off(self) -> None:
        was_on, self.link_problem = self.link_is_on, ""
        self.link = self.link.model_copy(update={"on_for": ""})
        self.server.end()
        if was_on:
            save_link_settings(self.study, self.link)
            if lock := take_role(self.study, "link", wait_s=3):  # an earlier window's is leaving
                lock.release()

    def link_is_listening(self) -> bool:
        if lock := take_role(self.study, "link"):
            lock.release()
        return lock is None

    def invitation(self, wearer: Wearer, *, anew: bool = False) -> str:
        """What their QR code holds. `anew` revokes the one before."""
        if not self.link_is_on:
            raise StresslabError("The link is off; turn it on first.")
        if not ((person := self.study.participant(wearer.code)) and person.consent):
            raise StresslabError(f"No consent is noted for {wearer.code}; note it first.")
        live = wearer.recording.live
        return self.link.invitation(wearer.code, (not anew and token_of(live)) or issue_token(live))

    def finish(self) -> None:
        """Go on polling until it is over, and then close it."""
        while self._to_rejoin:
            self._rejoin_one()
        for wearer in self.wearers:
            wearer.finish()

    def close(self) -> None:
        self.turn_link_off()
        for host in self.hosts:
            host.dismiss()
        self._lock.release()

    def _rejoin_one(self) -> Wearer:
        live, closing = self._to_rejoin.pop(0)
        return self.conduct(live, closing=closing)

    def _start_the_link(self) -> None:
        if self.link_is_listening():  # an earlier window's lives on
            return
        try:
            self.link.listen().close()
        except StresslabError as error:
            self.link_problem = f"The link is down. {error}"
        else:
            is_broken = self.server.failures > 2
            self.link_problem = "The link cannot start; run stresslab doctor." if is_broken else ""
            self.server.start()


def _check_is_their_own(spec: str, others: Sequence[Wearer]) -> None:
    """With a team about, the first sensor in reach may well be on someone else."""
    driver, address = split_spec(spec)
    if driver in MEASURE_NOBODY:
        return
    if DRIVERS[driver].link == "ble" and not address.strip():
        raise StresslabError(f"Enter the ID of this wearer’s own {DRIVERS[driver].title}.")
    for other in others:
        if spec.casefold() in map(str.casefold, other.ticket.header.devices):
            raise StresslabError(f"{other.code} wears {spec} already; check its ID.")
