"""A protocol at a glance: its steps, its real length, and what it still lacks."""

from dataclasses import dataclass, field
from pathlib import Path

from protocol.catalogue import colour_clash, language_for, untranslated
from protocol.definition import load_protocol
from protocol.scripted import usual_length_s
from study.errors import StresslabError
from study.folder import Study
from workflows.readiness import find_stimuli
from workflows.wording import minutes


@dataclass
class Findings:
    title: str
    description: str = ""
    length_s: float | None = None  # None if it has a mistake
    steps: list[tuple[str, str, str]] = field(default_factory=list)  # title, name and length
    problems: list[str] = field(default_factory=list)


def check_protocol(study: Study, path: Path, language: str | None = None) -> Findings:
    try:
        protocol = load_protocol(path)
    except StresslabError as error:
        return Findings(path.stem, problems=[str(error)])
    stimuli = find_stimuli(study, protocol)
    findings = Findings(protocol.title, protocol.description)
    findings.length_s = usual_length_s(protocol, stimuli.found)
    for step in protocol.steps:
        clips_s = sum(stimuli.found[n].length_s for n in step.stimuli() if n in stimuli.found)
        length_s = step.planned_s or clips_s
        findings.steps.append((step.title, step.name, minutes(length_s) if length_s else ""))
    findings.problems += stimuli.problems(len(stimuli.missing))
    if language:
        spoken = language_for(protocol, language, study.languages_folder)
        lacking = untranslated(protocol, spoken)
        findings.problems += [f"No translation into {language}: {text}" for text in lacking]
        findings.problems += filter(None, [colour_clash(protocol, spoken)])
    return findings
