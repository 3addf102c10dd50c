"""Conducting a guided session: a protocol's engine, joined to a recording."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from acquisition.playback import check_output
from acquisition.sounds import open_music
from protocol.definition import Protocol, load_protocol, parse_protocol, protocol_files
from protocol.engine import Engine
from protocol.language import ENGLISH, Language
from study.clock import Clock
from study.errors import StresslabError
from study.folder import Study
from study.participant import Participant
from study.session.reader import Session
from study.stimuli import find_stimulus
from workflows.claiming import claim_session, new_seed
from workflows.readiness import checked_language, checked_stimuli, find_stimuli, position_for
from workflows.recording import RunningRecording


@dataclass(frozen=True)
class Sitting:
    """Everything that is chosen before a session starts."""

    participant: Participant | None  # None for a rehearsal
    protocol: Protocol
    devices: Sequence[str]
    visit_notes: dict[str, Any] = field(default_factory=dict)
    keyed_stroop: bool = False
    seed: int = field(default_factory=new_seed)
    real_time: bool = True
    language: str = ENGLISH


def find_protocol(study: Study, name: str) -> Protocol:
    """By its name among the shipped ones and the study's own, or by its path."""
    files = protocol_files(study.protocols_folder)
    if name.lower().endswith(".toml"):
        return load_protocol(Path(name))
    if name not in files:
        raise StresslabError(f'There is no protocol "{name}"; use one of {", ".join(files)}.')
    return load_protocol(files[name])


def start_recording(study: Study, sitting: Sitting) -> RunningRecording:
    protocol, music_file = sitting.protocol, study.settings.music_file
    if music_file and any(getattr(step, "music", False) for step in protocol.steps):
        open_music(music_file)
    stimuli = checked_stimuli(study, protocol)
    if sitting.participant and any(file.has_sound for file in stimuli.values()):
        check_output(channels=2)
    language = checked_language(study, protocol, sitting.language)
    position = position_for(study, sitting.participant, protocol, sitting.devices)
    live = claim_session(
        study,
        sitting.participant,
        sitting.devices,
        visit_notes=sitting.visit_notes,
        protocol_name=protocol.name,
        protocol_toml=protocol.toml,
        step_order=protocol.order_for(sitting.seed, position or 0),
        position=position,
        language=language.code,
        translations=language.translations,
        real_time=sitting.real_time,
        seed=sitting.seed,
        keyed_stroop=sitting.keyed_stroop,
        predictions_hidden=study.settings.hide_predictions,
    )
    return RunningRecording(live)


def start_engine(study: Study, recording: RunningRecording, clock: Clock | None = None) -> Engine:
    """For a new session, or at the step where one was cut off."""
    clock, header = clock or recording.wait_until_started(), recording.ticket.header
    protocol = parse_protocol(header.protocol_toml or "", header.protocol_name or "")
    instructions = study.settings.emergency_instructions
    ordered = protocol.in_order(header.step_order)
    engine = Engine(ordered, clock, recording.log, header.seed or 0, instructions)
    engine.run.keyed_stroop = header.keyed_stroop
    engine.run.photodiode_patch = study.settings.photodiode_patch
    engine.run.language = Language(header.language, header.translations)
    engine.run.stimuli = find_stimuli(study, protocol).found
    engine.run.find_stimulus = partial(find_stimulus, study.stimuli_folder)
    if participant := study.participant(header.participant):
        engine.run.age = participant.age
    if recording.is_rejoined:
        with Session(recording.path) as session:
            engine.rejoin(session.events())
    return engine
