import pytest
from hypothesis import given
from hypothesis import strategies as st

from protocol.prompts import Checklist, Scale
from study.errors import StresslabError
from tests.protocol.bench import Bench

RATED = 'kind="timed", seconds=10, ratings=["stress"]'
COLD = 'kind="cold_water", ratings=["stress", "pain"]'


def test_a_step_that_was_cut_off_is_ended_there_and_offered_again():
    bench = Bench(RATED, RATED, RATED)
    bench.play_until(lambda: len(bench.steps) == 2)
    bench.wait(4)
    bench.crash_and_rejoin(after_s=60)
    bench.people.play()
    assert [(s.name, s.attempt, s.outcome, round(s.end_s - s.start_s)) for s in bench.steps] == [
        ("s1", 1, "completed", 10),
        ("s2", 1, "interrupted", 4),
        ("s2", 2, "completed", 10),
        ("s3", 1, "completed", 10),
    ]


def test_a_rating_that_was_being_asked_is_asked_again_without_its_task():
    bench = Bench(RATED, RATED)
    bench.play_until(lambda: isinstance(bench.prompt.display, Scale))
    bench.crash_and_rejoin()
    bench.engine.act("start")
    bench.engine.answer(42)
    assert (bench.steps[0].stress, bench.engine.step.name) == (42, "s2")


def test_it_never_goes_back_into_the_water_and_the_rewarming_counts_from_the_rejoin():
    bench = Bench(COLD, COLD)
    bench.play_until(lambda: bench.logged("hand_in"))
    bench.wait(2)
    bench.crash_and_rejoin(after_s=500)
    assert bench.prompt.say == "Take your hand out now."
    rejoined_s = bench.clock.time_s
    bench.play_until(lambda: isinstance(bench.prompt.display, Scale))
    with pytest.raises(StresslabError, match="cannot be repeated"):
        bench.engine.repeat(bench.engine.protocol.steps[0])
    bench.people.play()
    assert [step.name for step in bench.steps] == ["s1", "s2"]
    assert bench.steps[1].start_s - rejoined_s > 120
    assert set(bench.steps[0].ratings) == {"stress", "pain"}


def test_a_failed_screening_and_a_mute_outlive_the_window():
    bench = Bench(COLD, RATED, COLD)
    bench.engine.act("screened", True)
    bench.engine.set_muted(True)
    bench.crash_and_rejoin()
    bench.play_until(lambda: bench.engine.finished or isinstance(bench.prompt.form, Checklist))
    assert bench.engine.finished and bench.engine.muted and not bench.logged("hand_in")


@pytest.mark.parametrize(("command", "mood"), [("stop", "debrief"), ("emergency", "emergency")])
def test_an_ending_is_not_undone(command, mood):
    bench = Bench(RATED, RATED)
    getattr(bench.engine, command)()
    bench.crash_and_rejoin()
    assert bench.prompt.mood == mood


@given(st.lists(st.integers(0, 14), min_size=1, max_size=6))
def test_however_often_it_is_cut_off_each_task_is_done_and_no_hand_goes_in_twice(turns_between):
    bench = Bench(RATED, COLD, 'kind="recovery", seconds=9', COLD, RATED)
    for turns in turns_between:
        for _ in range(turns):
            if not bench.engine.finished:
                bench.people.take_turn()
        bench.crash_and_rejoin()
    bench.people.play()
    assert len(bench.logged("hand_in")) == len(bench.logged("hand_out")) == 2
    assert [s.name for s in bench.steps if s.stress is not None] == ["s1", "s2", "s4", "s5"]
    assert all(step.end_s is not None for step in bench.steps)


def test_an_emergency_in_the_water_still_rules_out_the_next_immersion_after_a_second_crash():
    bench = Bench(COLD, RATED, COLD)
    bench.play_until(lambda: bench.logged("hand_in"))
    bench.crash_and_rejoin()
    bench.engine.emergency()
    bench.engine.act("go_on")
    bench.crash_and_rejoin()
    bench.people.play()
    assert len(bench.logged("hand_in")) == 1
