"""The sessions that a study's results rest on, scored by models that never saw their people."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from processing.heart_model import SHIPPED_MODEL
from processing.learning.model import Card
from processing.model_set import ModelSet, load_models
from study.errors import StresslabError
from study.events import EXCLUDED
from study.folder import Study
from study.participant import Participant
from study.progress import Progress
from study.session.reader import Session
from workflows.analysis.figures import SessionFigures, StepFigures, figures_of
from workflows.eligibility import Eligible


@dataclass(frozen=True)
class Visit:
    path: Path
    person: Participant
    figures: SessionFigures

    @property
    def steps(self) -> list[StepFigures]:
        """The last attempt at each that is not excluded, in the order that they ran."""
        last = {step.name: step for step in self.figures.steps if step.outcome != EXCLUDED}
        return sorted(last.values(), key=lambda step: step.start_s)


@dataclass(frozen=True)
class Sample:
    visits: list[Visit]
    simulated: bool  # all of it is; or else none of it
    simulated_left_out: int
    models: ModelSet
    own_model: bool
    passed_over: bool  # the study has a model of its own, which cannot judge these people
    known_to_models: int  # people, who so have no predicted stress

    @property
    def people(self) -> list[Participant]:
        return list({visit.person.code: visit.person for visit in self.visits}.values())


def sample_of(study: Study, eligible: Eligible, progress: Progress) -> Sample:
    """One set of models serves all, so that people's scores can be compared."""
    own_file = _own_model_file(study)
    models = load_models(own_file)
    learned_from, real, known = fingerprints_of(models), [], set()
    in_the_field = set()
    for path, person in eligible.people.items():
        with Session(path) as session:
            real += [path] * is_of_a_person(session)
            if session.header.team:
                in_the_field.add(path)
            if session.header.fingerprint in learned_from:
                known.add(person.code)
    paths, visits = real or list(eligible.people), []
    for path, figures in zip(
        paths, figures_of(paths, progress, own_file or SHIPPED_MODEL), strict=True
    ):
        person = eligible.people[path]
        # These are most of the memory, and only a wearer's curve is drawn.
        has_curve = path in in_the_field and person.code not in known
        figures.scores, figures.heart_rates = figures.scores if has_curve else [], []
        if person.code in known:
            for step in figures.steps:
                step.predicted_stress = None
        visits.append(Visit(path, person, figures))
    return Sample(
        visits,
        simulated=bool(paths) and not real,
        simulated_left_out=len(eligible.people) - len(paths),
        models=models,
        own_model=own_file is not None,
        passed_over=own_file != study.live_model_file,
        known_to_models=len(known),
    )


def is_of_a_person(session: Session) -> bool:
    """A replay is of someone, but not of someone who was doing these steps."""
    return not session.header.rehearsal and session.origins() <= {"measured"}


def fingerprints_of(models: ModelSet) -> set[str]:
    return {
        mark for part in models.parts().values() if part.card for mark in part.card.fingerprints
    }


def learned_from_any(models: ModelSet, codes: Iterable[str]) -> bool:
    """A shipped model is known by its files: its people's codes mean nothing in a study."""
    people = {p.casefold() for c in _cards(models) if not c.fingerprints for p in c.people}
    return not people.isdisjoint(code.casefold() for code in codes)


def _own_model_file(study: Study) -> Path | None:
    with suppress(StresslabError):  # if it is gone, the shipped models serve, and the page says so
        models = load_models(study.live_model_file)
        unfit = any(card.simulated or card.study == study.settings.id for card in _cards(models))
        if not (unfit or learned_from_any(models, study.codes())):
            return study.live_model_file
    return None


def _cards(models: ModelSet) -> list[Card]:
    cards = (part.card for part in models.parts().values())
    return [card for card in cards if isinstance(card, Card)]
