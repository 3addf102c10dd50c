"""What a protocol needs before a session starts: its files, its words, and this person's order."""

import itertools
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from acquisition.sensors import MEASURE_NOBODY, split_spec
from protocol.catalogue import colour_clash, language_for, untranslated
from protocol.definition import Protocol
from protocol.language import Language
from study.documents import read_document
from study.errors import StresslabError
from study.folder import Study, participant_files
from study.participant import Participant
from study.session.reader import Session
from study.stimuli import MissingStimulusError, StimulusFile, find_stimulus
from workflows.eligibility import why_left_out
from workflows.wording import counted, listed


@dataclass
class Stimuli:
    found: dict[str, StimulusFile] = field(default_factory=dict)
    missing: list[str] = field(default_factory=list)
    unplayable: list[str] = field(default_factory=list)  # each with the reason

    def problems(self, most: int, folder: object = "the stimuli folder") -> list[str]:
        """As sentences, with at most so many of the missing files named."""
        count = counted(len(self.missing), "file")
        missing = [f"{count} missing from {folder}: {listed(self.missing, most)}"]
        return [f"{why}." for why in missing * bool(self.missing) + self.unplayable]

    def problem(self, study: Study) -> str:
        return " ".join(self.problems(40, study.stimuli_folder))

    def caution(self) -> str:
        """In a line or two, for the editor."""
        problems = self.problems(4)
        return f"▲ {' '.join(problems[:3])}{' …' * (len(problems) > 3)}" if problems else ""


def find_stimuli(study: Study, protocol: Protocol) -> Stimuli:
    stimuli = Stimuli()
    wanted = dict.fromkeys(pair for step in protocol.steps for pair in step.stimuli().items())
    for name, kind in wanted:
        try:
            stimuli.found[name] = find_stimulus(study.stimuli_folder, name, kind)
        except MissingStimulusError:
            stimuli.missing.append(name)
        except StresslabError as error:
            stimuli.unplayable.append(str(error))
    return stimuli


def checked_stimuli(study: Study, protocol: Protocol) -> dict[str, StimulusFile]:
    if problem := (stimuli := find_stimuli(study, protocol)).problem(study):
        raise StresslabError(f"{problem} Put in files that play, or change the protocol.")
    return stimuli.found


def checked_language(study: Study, protocol: Protocol, code: str) -> Language:
    language = language_for(protocol, code, study.languages_folder)
    if lacking := untranslated(protocol, language):
        first = listed([f"“{text[:40]}”" for text in lacking], 3)
        raise StresslabError(
            f"{protocol.title} lacks {counted(len(lacking), 'translation')} into {code}: {first}."
            " Add them under Protocols, or choose another language."
        )
    if clash := colour_clash(protocol, language):
        raise StresslabError(clash)
    return language


def position_for(
    study: Study, person: Participant | None, protocol: Protocol, devices: Sequence[str]
) -> int | None:
    """The lowest that nobody holds; someone who left frees theirs, and one who returns keeps it.

    Rehearsals, and try-outs on a simulated or replayed device, each go through a square apart.
    """
    if "latin_square" not in protocol.outline.orders():
        return None
    held: dict[str, int] = {}
    trying = _is_try_out(devices)
    for path in study.sessions():
        with suppress(StresslabError), Session(path) as session:
            header = session.header
            alike = header.rehearsal == (person is None) and header.protocol_name == protocol.name
            if alike and header.position is not None and _is_try_out(header.devices) == trying:
                held.setdefault(study.owner_of(path) if person else path.name, header.position)
    if person and person.code in held:
        return held[person.code]
    files = (
        file for file in participant_files(study.folder).values() if study.owner_of(file) in held
    )
    left_out = {
        study.owner_of(f) for f in files if why_left_out(read_document(f, Participant), None)
    }
    taken = {position for code, position in held.items() if code not in left_out}
    return next(position for position in itertools.count() if position not in taken)


def _is_try_out(devices: Sequence[str]) -> bool:
    return any(split_spec(spec)[0] in MEASURE_NOBODY for spec in devices)
