import itertools
from collections import Counter, defaultdict

import numpy as np
import pytest

from study.annotation.project import Project
from study.annotation.records import Track, Turn, new_id
from tests.annotating import annotator, rate_all, staff
from workflows.annotation import assigning

NAMES = [f"A{number}" for number in range(11)]


@pytest.fixture
def project(study):
    """The paper's size: 262 turns."""
    lengths_s = np.random.default_rng(0).gamma(2, 3, 262) + 0.5
    track, project = Track(new_id(), "calls", 9000, 1), Project(study.folder)
    turns = [Turn(new_id(), track.id, 30 * i, 30 * i + s) for i, s in enumerate(lengths_s)]
    project.save(tracks=[track], turns=turns)
    return project


def raters_by_turn(project):
    raters = defaultdict(list)
    for job in project.jobs():
        raters[job.turn] += [job.annotator] * (not job.repeat)
    return list(raters.values())


def test_every_turn_gets_three_people_and_everyone_an_even_share(project):
    staff(project, *NAMES)
    raters, loads = raters_by_turn(project), assigning.standing(project).workloads
    assert [(len(group), len(set(group))) for group in raters] == [(3, 3)] * 262
    assert np.ptp([load.jobs for load in loads]) <= 2
    assert np.ptp(speech_s := [load.speech_s for load in loads]) < 0.15 * np.mean(speech_s)
    pairs = Counter(pair for group in raters for pair in itertools.combinations(sorted(group), 2))
    assert len(pairs) == 55


def test_orders_are_shuffled_and_repeats_come_much_later(project):
    staff(project, "Ana", "Ben", "Cem")
    places = {turn.id: index for index, turn in enumerate(project.turns())}
    for person in project.annotators():
        jobs = project.jobs(person.id)
        order = [places[job.turn] for job in jobs]
        assert abs(np.corrcoef(order, range(len(order)))[0, 1]) < 0.25
        waits = [index - order.index(order[index]) for index, job in enumerate(jobs) if job.repeat]
        assert len(waits) == 14
        assert min(waits) > 80


def test_assigning_again_keeps_what_was_rated_and_shares_out_the_rest(project):
    staff(project, *NAMES[:4])
    rate_all(project, "A0", lambda _: ([30], 30))
    done = [job for job in project.jobs() if job.done]
    assigning.remove_annotator(project, annotator(project, "A1"))
    assert assigning.standing(project).unassigned > 150
    staff(project, "New")
    assert [job for job in project.jobs() if job.done] == done
    assert not project.jobs(annotator(project, "A1").id)
    assert [(len(group), len(set(group))) for group in raters_by_turn(project)] == [(3, 3)] * 262


def test_too_few_annotators_is_said(project):
    assert "262 further ratings" in staff(project, "Ana", "Ben")
    assert assigning.standing(project).unassigned == 262


def test_another_rating_comes_from_someone_new(project):
    staff(project, *NAMES[:4])
    turn = project.turns()[0]
    assert assigning.ask_for_another_rating(project, {turn.id}) == "Assigned 1 more rating."
    assigning.assign(project)
    assert len({job.annotator for job in project.jobs() if job.turn == turn.id}) == 4
