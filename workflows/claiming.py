"""What comes before a recording: checking consent, the model and the disk, and taking a visit."""

import secrets
from collections.abc import Sequence
from importlib.metadata import version
from typing import Any

from acquisition.sensors import MEASURE_NOBODY, split_spec
from study.errors import NoConsentError, StresslabError
from study.folder import Study, check_disk
from study.live import LiveSession, Ticket, recording_folder
from study.participant import Participant
from study.session.schema import Header
from workflows.models import check_live_model

ALONE_LIMIT_S = 15 * 60.0  # long enough to restart a window, or to come back from the stairs


def new_seed() -> int:
    return secrets.randbelow(2**31)


def check_disks(study: Study) -> int:
    """Test-write wherever a session will go, and return the least free bytes."""
    return min(map(check_disk, {study.folder, recording_folder(study)}))


def claim_session(
    study: Study,
    participant: Participant | None,
    devices: Sequence[str],
    *,
    real_time: bool = True,
    baseline_s: float = 0.0,
    baseline_from: str = "",
    **header: Any,
) -> LiveSession:
    """Check the disk and take the next visit. With no participant, the session is a rehearsal.

    With no devices, its signals come over the field link.
    """
    drivers = {split_spec(spec)[0] for spec in devices}
    if participant and (consent := participant.consent):
        devices = _consented(participant, devices)
        header |= {"consent_form": consent.form, "permissions": consent.permissions}
    elif participant and (drivers - MEASURE_NOBODY or not drivers):
        raise NoConsentError(f"No consent is noted for {participant.code}; note it first.")
    check_live_model(study, devices)
    check_disks(study)
    if participant:
        study.save_participant(participant)
    visit, path = study.next_visit(participant.code if participant else None)
    facts = Header(
        participant.code if participant else "rehearsal",
        visit,
        list(devices),
        rehearsal=participant is None,
        app_version=version("stresslab"),
        **{"seed": new_seed(), **header},
    )
    rejoinable = (facts.protocol_name or facts.team) and participant and real_time
    ticket = Ticket(
        header=facts,
        study_folder=study.folder,
        real_time=real_time,
        music_file=study.settings.music_file,
        model_file=study.live_model_file,
        publish_to_lsl=study.settings.publish_to_lsl and not facts.team,
        alone_limit_s=ALONE_LIMIT_S if rejoinable else 0,
        baseline_s=baseline_s,
        baseline_from=baseline_from,
    )
    return LiveSession.claim(study, path, ticket)


def _consented(person: Participant, devices: Sequence[str]) -> list[str]:
    """What they refuse is not even switched on. From a device that gives both, it is dropped."""

    def gives(spec: str) -> set[str]:
        driver = split_spec(spec)[0]
        if driver == "microphone":
            return {"voice"}
        return {"physiology", "voice"} if driver in MEASURE_NOBODY else {"physiology"}

    kept = [spec for spec in devices if gives(spec) & person.permissions]
    if person.has_withdrawn or (devices and not kept):
        raise StresslabError(
            f"{person.code} has not agreed to what these devices record; check their consent."
        )
    return kept
