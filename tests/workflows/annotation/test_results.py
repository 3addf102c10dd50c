import numpy as np
import pytest

from study.annotation.entries import Entry
from study.annotation.records import new_id
from study.annotation.trace import Trace
from tests.annotating import entries_for, project_with_clips, rate_all
from workflows.annotation import practice, summary
from workflows.annotation.results import results_of


def test_a_single_a_constant_and_a_gappy_rater_are_named(study):
    project = project_with_clips(study, [1, 2], "Ana", "Ben", "Cem")
    assert results_of(project).notes() == ["Nothing has been rated yet."]
    rate_all(project, "Ana", lambda turn: ([20 * turn.length_s], 20 * turn.length_s))
    assert "Only Ana has rated" in summary.as_text(results_of(project))
    rate_all(project, "Ben", lambda _: ([90], 90))
    rate_all(project, "Cem", lambda turn: ([np.nan, 21 * turn.length_s], 21 * turn.length_s))
    results = results_of(project)
    assert "No weight for Ben (constant ratings)" in results.notes()[0]
    assert "Frames are missing for Cem (37)" in results.notes()[1]
    assert [turn.doubt for turn in results.turns] == ["Raters disagree"] * 2
    assert [turn.merged.score for turn in results.turns] == pytest.approx([20.5, 41], abs=1)


def test_a_flag_gives_no_rating_and_a_repeat_only_measures_consistency(study):
    project = project_with_clips(study, [1] * 6, "Ana")
    jobs = project.jobs()
    flagged = next(job for job in reversed(jobs) if not job.repeat)
    for job in jobs:
        project.log.add(entries_for(job.id, 1, [10, 30], 28 if job.repeat else 20))
    project.log.add([Entry(new_id(), flagged.id, 9, "flag", text="No speech")])
    results = results_of(project)
    assert [t.merged.score for t in results.turns if t.merged] == [20] * 5
    assert [t.doubt for t in results.turns if not t.merged] == ["Flagged: no speech"]
    (rater,) = results.raters
    assert (rater.repeats, rater.repeat_difference, rater.repeat_ccc) == (2, 8, pytest.approx(1))


@pytest.mark.parametrize("lag_s", [0.2, 0.8, 2.0])
def test_the_practice_finds_the_lag_of_a_shaky_hand(lag_s):
    times_s = np.arange(0, 20, 0.05)
    shaky = 70 * practice.true_levels(times_s - lag_s) + np.random.default_rng(0).normal(0, 3, 400)
    assert practice.practice_lag_s(Trace.until(20, times_s, shaky)) == pytest.approx(lag_s, abs=0.1)


def test_a_practice_that_does_not_follow_gives_no_lag():
    times_s = np.arange(0, 20, 0.05)
    for values in (0 * times_s, 1 - practice.true_levels(times_s), np.sin(7 * times_s)):
        assert practice.practice_lag_s(Trace.until(20, times_s, values)) is None
