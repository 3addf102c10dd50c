"""Keeping a watch with no window."""

import ipaddress
import math
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from study.errors import StresslabError
from study.folder import Study
from study.participant import Participant, check_code
from workflows.field.lenders import lenders
from workflows.field.link.settings import USUAL_PORT, LinkSettings
from workflows.field.standing import standing_of, unheard_warning
from workflows.field.watch import Enlistment, Watch

_POLL_S = 0.1


def enlistments(
    study: Study, wearers: Sequence[str], baseline_s: float, *, borrowing: bool
) -> list[Enlistment]:
    """Each is a code, for the link, or CODE=SPEC. A code can be repeated for more sensors."""
    devices: dict[str, list[str]] = {}
    for code, _, spec in (wearer.partition("=") for wearer in wearers):
        check_code(code)
        same = next((known for known in devices if known.casefold() == code.casefold()), code)
        devices.setdefault(same, []).extend([spec] * (spec.casefold() not in ("", "link")))
    team = []
    for code, specs in devices.items():
        person = study.participant(code) or Participant(code=code)
        lender = next(iter(lenders(study, person.code)), "") if borrowing else ""
        team.append(Enlistment(person, specs, baseline_s, lender))
    return team


def link_settings(where: str, certificate: Path | None, key: Path | None) -> LinkSettings:
    address, _, port = where.partition(":")
    with suppress(ValueError):
        ipaddress.IPv4Address(address)
        return LinkSettings(
            address=address,
            port=int(port or USUAL_PORT),
            certificate=certificate and certificate.absolute(),
            key=key and key.absolute(),
        )
    raise StresslabError(f'"{where}" is not an address; write it like 192.168.1.20:8443.')


def keep_watch(
    study: Study,
    team: Sequence[Enlistment],
    link: LinkSettings | None,
    seconds: float | None,
    announce: Callable[[str, Path, str], None],
    tell: Callable[[str], None],
) -> None:
    """Until the time is up or Ctrl+C. `announce` gets each code, session and link.

    Ended in any other way, as by a shutdown, it leaves the sessions open to be rejoined.
    """
    watch = Watch(study)
    was_cut_off, has_begun = bool(watch.active()), False
    try:
        _begin(watch, team, link)
        has_begun = True
        for wearer in watch.active():
            invited = watch.link_is_on and wearer.ticket.header.consent_form
            where = wearer.recording.live.destination
            announce(wearer.code, where, watch.invitation(wearer) if invited else "")
        if watch.link_is_on:
            tell(f"The link is on. Its certificate is {watch.link.key_pair()[0]}")
        _follow(watch, time.monotonic() + (seconds or math.inf), tell)
    except KeyboardInterrupt:
        pass
    finally:
        if has_begun or not was_cut_off:  # a slip in the command must not end a watch
            if has_begun and (warning := unheard_warning(watch.active())):
                tell(warning)
            watch.finish()
            while not watch.is_over:
                watch.poll()
                time.sleep(_POLL_S / 5)
            for wearer in watch.wearers:
                tell(wearer.problem)
            watch.close()


def _begin(watch: Watch, team: Sequence[Enlistment], link: LinkSettings | None) -> None:
    if link and link.model_copy(update={"on_for": watch.team}) != watch.link:
        watch.turn_link_on(link)
    rejoined = {wearer.code for wearer in watch.active()}
    if not watch.link_is_on and any(w.ticket.header.is_linked for w in watch.active()):
        raise StresslabError("The link is off, and this team sends over it; give --link.")
    for who in (who for who in team if who.participant.code not in rejoined):
        if not (who.devices or watch.link_is_on):
            raise StresslabError(f"{who.participant.code} has no sensor; give one, or --link.")
        watch.conduct(watch.claim(who))
    if not watch.active():
        raise StresslabError("There is nobody to watch; name someone with --wearer.")
    team_now, is_ready = watch.active(), False
    while not is_ready:
        watch.poll()
        for problem in filter(None, [watch.link_problem, *(w.problem for w in team_now)]):
            raise StresslabError(problem)
        time.sleep(_POLL_S / 5)
        is_ready = all(wearer.monitor for wearer in watch.active())
        is_ready &= watch.link_is_listening() or not (watch.link_is_on and watch.active())


def _follow(watch: Watch, until: float, tell: Callable[[str], None]) -> None:
    told: dict[str, str] = {}
    while time.monotonic() < until and watch.active():
        for wearer in watch.poll():
            silent = "Silent." * standing_of(wearer).is_silent
            news = wearer.problem or wearer.recording.alarm() or silent
            if news != told.get(wearer.code, ""):
                told[wearer.code] = news
                tell(f"{wearer.code}: {news or 'Back.'}")
        if watch.link_problem != told.get("", ""):
            told[""] = watch.link_problem
            tell(watch.link_problem or "The link is back.")
        time.sleep(_POLL_S)
