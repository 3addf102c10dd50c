"""Projects and annotators for the tests, without a window."""

import numpy as np
import soundfile

from study.annotation.entries import Entry
from study.annotation.project import Project
from study.annotation.records import new_id
from study.annotation.trace import TAIL_S, Trace
from workflows.annotation import assigning
from workflows.annotation.importing import import_files
from workflows.annotation.placing import Hints


def take_in(project, *paths, **hints):
    report = import_files(project, paths, Hints(**hints))
    assert not report.problems
    return report.done


def noise_clips(folder, lengths_s):
    folder.mkdir(parents=True, exist_ok=True)
    for index, length_s in enumerate(lengths_s, start=1):
        samples = np.random.default_rng(index).uniform(-0.1, 0.1, round(8000 * length_s))
        soundfile.write(folder / f"clip_{index:02}.wav", samples, 8000)
    return folder


def project_with_clips(study, lengths_s, *names):
    """Each clip is one turn. The annotators are given their turns."""
    project = Project(study.folder)
    take_in(project, noise_clips(study.folder.parent / "clips", lengths_s), whole=True)
    if names:
        staff(project, *names)
    return project


def staff(project, *names):
    for name in names:
        assigning.add_annotator(project, name)
    return assigning.assign(project, seed=1)


def annotator(project, name):
    return next(a for a in project.annotators() if a.name == name)


def entries_for(job_id, length_s, values, score):
    """The values are spread evenly over the turn, and the last holds through its tail."""
    times_s = np.linspace(0, length_s, len(values), endpoint=False)
    trace = Trace.until(length_s + TAIL_S, times_s, np.array(values, float))
    return [
        Entry(new_id(), job_id, 1, "take", trace=trace),
        Entry(new_id(), job_id, 2, "score", score),
    ]


def rate_all(project, name, rating_of):
    """`rating_of` is given a turn, and returns its values and its overall score."""
    turns = {turn.id: turn for turn in project.turns()}
    jobs = [(job, turns[job.turn]) for job in project.jobs(annotator(project, name).id)]
    project.log.add(
        [e for job, turn in jobs for e in entries_for(job.id, turn.length_s, *rating_of(turn))]
    )


def rate_like_people(project, seed=0):
    """Everyone follows a made-up level for each turn, late and with errors of their own."""
    chance = np.random.default_rng(seed)
    levels = {
        t.id: chance.uniform(15, 70) + chance.normal(0, 4, 12).cumsum() for t in project.turns()
    }
    for person in project.annotators():
        bias = chance.normal(0, 5)

        def rating_of(turn, bias=bias):
            values = (levels[turn.id] + bias + chance.normal(0, 7) + chance.normal(0, 2, 12)).clip(
                0, 100
            )
            return [50, *values], float(values.mean().round())

        rate_all(project, person.name, rating_of)
