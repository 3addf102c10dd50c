import random
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from study.errors import StresslabError
from tests.protocol.bench import Bench

RATED = 'kind="timed", seconds=10, ratings=["stress"]'
AT_ONCE = 'kind="timed", seconds=5, starts_at_once=true'


def test_lateness_does_not_add_up_and_real_onsets_are_logged():
    """https://github.com/psychopy/psychopy/issues/4828"""
    bench, jitter = Bench(*[AT_ONCE] * 100), random.Random(0)
    while bench.engine.step:
        bench.wait(jitter.uniform(0.01, 0.06))
    late_s = [step.start_s - 5 * number for number, step in enumerate(bench.steps)]
    assert len(late_s) == 100
    assert min(late_s) >= 0 and 0.03 < max(late_s) < 0.06
    assert [start["scheduled_s"] for start in bench.logged("step_start")] == [*range(0, 500, 5)]


def test_a_frozen_window_does_not_rob_the_next_step_of_its_time():
    bench = Bench(AT_ONCE, AT_ONCE)
    bench.wait(60)
    assert (bench.engine.step.name, bench.engine.seconds_left()) == ("s2", 5)


def test_a_pause_stops_the_step_s_clock():
    bench = Bench(RATED)
    bench.engine.act("start")
    bench.wait(4)
    bench.engine.pause()
    bench.wait(100)
    bench.engine.resume()
    assert bench.engine.seconds_left() == 6
    bench.wait(6)
    assert (bench.steps[0].end_s, bench.steps[0].pauses) == (110, [(4, 104)])


@pytest.mark.parametrize("how", ["answer", "skip", "stop", "emergency"])
def test_a_rating_that_is_not_given_is_missing(how):
    bench = Bench(RATED)
    bench.engine.act("start")
    bench.wait(10)
    getattr(bench.engine, how)()
    assert bench.steps[0].ratings == {"stress": None}


def test_zero_is_a_rating():
    bench = Bench(RATED)
    bench.engine.act("start")
    bench.wait(10)
    bench.wait(2.5)
    bench.engine.answer(0)
    assert (bench.steps[0].stress, bench.logged("rating")[0]["latency_s"]) == (0, 2.5)


def test_repeat_redoes_the_step_under_way_or_the_one_before():
    bench = Bench(RATED, RATED)
    with pytest.raises(StresslabError, match="has begun"):
        bench.engine.repeat()
    bench.engine.act("start")
    bench.engine.repeat()
    bench.play_until(lambda: bench.engine.step.name == "s2")
    bench.engine.repeat()
    bench.people.play()
    assert [(step.name, step.attempt, step.outcome) for step in bench.steps] == [
        ("s1", 1, "repeated"),
        ("s1", 2, "completed"),
        ("s1", 3, "completed"),
        ("s2", 1, "completed"),
    ]


def test_a_step_skipped_before_it_begins_is_logged_and_not_rated():
    bench = Bench(RATED, RATED)
    bench.engine.skip()
    bench.people.play()
    assert [step.name for step in bench.steps] == ["s2"]
    assert bench.logged("step_left_out") == [{"name": "s1", "outcome": "skipped"}]


def test_an_emergency_ends_the_stimuli_and_shows_the_lab_s_instructions():
    bench = Bench(RATED, RATED)
    bench.engine.act("start")
    bench.engine.emergency()
    assert (bench.prompt.hint, bench.steps[0].outcome) == ("Call the nurse.", "emergency")
    assert bench.logged("adverse_event") == [{"step": "s1"}]
    bench.engine.act("end")
    assert bench.prompt.mood == "debrief"
    bench.engine.act("finish")
    assert bench.logged("session_end") == [{"outcome": "emergency"}]


def test_after_a_false_alarm_no_step_is_lost():
    bench = Bench(RATED, RATED)
    bench.engine.emergency()
    bench.engine.act("go_on")
    bench.people.play()
    assert [step.name for step in bench.steps] == ["s1", "s2"]


COMMANDS = ["pause", "resume", "skip", "repeat", "emergency", "stop", "go_on"]


@settings(max_examples=150)
@given(st.lists(st.tuples(st.integers(0, 60), st.sampled_from(COMMANDS)), max_size=25))
def test_whatever_the_supervisor_does_the_log_is_whole_and_the_water_is_safe(actions):
    cold = 'kind="cold_water", ratings=["stress", "pain"]'
    bench = Bench(RATED, 'kind="stroop", seconds=8, practice_trials=1', cold, cold, AT_ONCE)
    engine = bench.engine
    for turns, command in actions:
        for _ in range(turns % 9 if engine.run.cleared else turns):
            if not engine.paused_by and engine.step:
                bench.people.take_turn()
        with suppress(StresslabError):
            engine.act("go_on") if command == "go_on" else getattr(engine, command)()
        bench.wait(turns / 10)
    engine.resume()
    engine.act("end")
    bench.people.play()

    kinds = [event.kind for event in bench.events]
    assert "debrief" in kinds
    assert kinds[-1] == "session_end"
    assert [k for k in kinds if k in ("step_start", "step_end")] == [
        "step_start",
        "step_end",
    ] * len(bench.steps)
    hands = [event for event in bench.events if event.kind in ("hand_in", "hand_out")]
    assert [event.kind for event in hands] == ["hand_in", "hand_out"] * (len(hands) // 2)
    assert all(i.time_s - o.time_s >= 120 for o, i in zip(hands[1::2], hands[2::2], strict=False))
    assert sum(out["immersed_s"] > 5 for out in bench.logged("hand_out")) <= 2
    assert not any(step.pauses for step in bench.steps if step.kind == "cold_water")


def test_a_task_that_is_skipped_part_way_is_still_rated():
    bench = Bench(RATED)
    bench.engine.act("start")
    bench.wait(8)
    bench.engine.skip()
    bench.engine.answer(70)
    assert (bench.steps[0].outcome, bench.steps[0].stress) == ("skipped", 70)


def test_after_a_false_alarm_in_the_baseline_it_is_offered_again():
    bench = Bench(f'{RATED}, baseline="silent"', RATED)
    bench.engine.act("start")
    bench.engine.emergency()
    bench.engine.act("go_on")
    assert bench.engine.step.name == "s1"


def test_a_step_whose_script_crashes_is_marked_failed_and_the_next_one_runs(monkeypatch):
    bench = Bench('kind="stroop", practice_trials=0', 'kind="timed", seconds=5')
    bench.play_until(lambda: bench.engine.run.running)
    monkeypatch.setattr("protocol.kinds.stroop.Deadline.record", None)
    with pytest.raises(TypeError):
        bench.people.play()
    bench.people.play()
    assert [step.outcome for step in bench.steps] == ["failed", "completed"]
