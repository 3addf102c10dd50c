import itertools
import random

import pytest

from protocol.kinds.stroop_trials import PALETTES, Deadline, trials
from protocol.prompts import Checklist, Scale, Temperature, Water
from study.errors import StresslabError
from tests.protocol.bench import Bench

STROOP = 'kind="stroop", seconds=60'
COLD = 'kind="cold_water", ratings=["stress", "pain"]'


def in_the_stroop(**options):
    bench = Bench(STROOP, **options)
    bench.play_until(lambda: bench.engine.run.running)
    return bench


def with_hand_in(*steps):
    bench = Bench(*steps)
    bench.play_until(lambda: bench.logged("hand_in"))
    return bench


@pytest.mark.parametrize("inks", PALETTES.values())
def test_three_quarters_of_trials_are_incongruent_and_no_ink_repeats(inks):
    order = list(itertools.islice(trials(inks, random.Random(3)), 240))
    assert sum(word != ink.name for word, ink in order) == 180
    assert all(first[1] != second[1] for first, second in itertools.pairwise(order))


def test_the_seed_alone_decides_the_order():
    def order(seed):
        bench = Bench(STROOP, seed=seed)
        bench.people.play()
        return [(trial["word"], trial["ink"]) for trial in bench.logged("stroop_trial")][:30]

    assert order(1) == order(1) != order(2)


def test_the_deadline_moves_a_tenth_after_three_in_a_row_within_its_limits():
    deadline = Deadline()
    for hits, expected_s in [
        ([1, 1, 0, 1, 1], 2),
        ([1], 1.8),
        ([0] * 3, 1.98),
        ([1] * 99, 0.5),
        ([0] * 99, 3),
    ]:
        for hit in hits:
            deadline.record(bool(hit))
        assert deadline.seconds == pytest.approx(expected_s)


def test_a_trial_is_timed_from_when_it_was_shown():
    bench = in_the_stroop(keyed=True)
    bench.engine.answer(bench.prompt.expected)  # nobody can answer a word that is not up yet
    bench.wait(0.2)
    bench.engine.shown()
    onset_s = bench.clock.time_s
    bench.wait(0.65)
    bench.engine.answer(ink := bench.prompt.expected)
    trial = bench.logged("stroop_trial")[-1]
    assert trial["onset_s"] == pytest.approx(onset_s)
    assert [trial[k] for k in ("latency_s", "answer", "right", "mode")] == [
        0.65,
        ink,
        True,
        "keyed",
    ]


def test_the_next_word_is_asked_for_early_and_is_due_half_a_second_after_the_answer():
    bench = in_the_stroop(keyed=True)
    bench.engine.shown()
    bench.wait(0.7)
    bench.engine.answer(bench.prompt.expected)
    answered_s = bench.clock.time_s
    bench.engine.pause()
    bench.wait(9)
    bench.engine.resume()
    bench.wait(0.47)
    assert bench.prompt.wants_onset
    bench.wait(0.032)
    bench.engine.shown()
    bench.wait(2)
    first, second = bench.logged("stroop_trial")[-2:]
    assert first["scheduled_s"] is None
    assert second["scheduled_s"] == pytest.approx(answered_s + 9.5)
    assert second["onset_s"] - second["scheduled_s"] == pytest.approx(0.002)


def test_a_spoken_answer_can_be_marked_just_after_the_word_has_gone():
    bench = in_the_stroop()
    bench.engine.shown()
    bench.wait(2.3)
    bench.engine.act("right")
    assert bench.logged("stroop_trial")[-1]["right"] is True


def test_no_answer_is_a_miss_and_a_paused_trial_is_void():
    bench = in_the_stroop(keyed=True)
    bench.engine.shown()
    bench.wait(2)
    assert bench.prompt.display.word == "Too slow"
    bench.wait(0.5)
    bench.engine.shown()
    bench.engine.pause()
    bench.engine.resume()
    bench.wait(2)
    assert [trial["right"] for trial in bench.logged("stroop_trial")[-2:]] == [False, None]


def test_practice_comes_first_and_outside_the_labelled_step():
    bench = Bench(STROOP)
    bench.people.play()
    step, logged = bench.steps[0], bench.logged("stroop_trial")
    assert [trial["practice"] for trial in logged] == [True] * 12 + [False] * (len(logged) - 12)
    assert all((t["onset_s"] < step.start_s) == t["practice"] for t in logged)
    assert step.end_s - step.start_s == pytest.approx(60)


@pytest.mark.parametrize("failures", [1, 2])
def test_failing_the_colour_check_changes_the_inks_and_then_leaves_the_task_out(failures):
    bench = Bench(STROOP)
    for _ in range(failures):
        bench.play_until(lambda: bench.prompt.expected)
        bench.engine.act("wrong")
        bench.engine.act("wrong")
    bench.people.play()
    inks = {trial["ink"] for trial in bench.logged("stroop_trial")}
    assert inks == ({"blue", "yellow", "white"} if failures == 1 else set())
    assert len(bench.logged("step_left_out")) == failures - 1


def test_a_mistake_restarts_the_subtraction_and_it_ends_at_fifteen():
    bench = Bench('kind="subtraction"')
    bench.engine.act("start")
    for mark in ["right", "right", "wrong", *["right"] * 77]:
        assert bench.prompt.expected not in str(bench.prompt.display)
        bench.engine.act(mark)
    expected = [answer["expected"] for answer in bench.logged("subtraction_answer")]
    assert expected[:4] + expected[-3:] == [1307, 1290, 1273, 1307, 49, 32, 15]
    (end,) = bench.logged("step_end")
    assert (end["outcome"], end["restarts"], end["longest_run"]) == ("completed", 1, 77)


def test_the_subtraction_ends_on_time():
    bench = Bench('kind="subtraction"')
    bench.engine.act("start")
    bench.wait(300)
    assert bench.steps[0].end_s == 300


def test_one_yes_in_the_screening_rules_out_every_immersion_for_good():
    bench = Bench(COLD, COLD)
    assert isinstance(bench.prompt.form, Checklist)
    bench.engine.act("screened", True)
    bench.engine.repeat(bench.engine.protocol.steps[0])
    bench.people.play()
    assert bench.logged("hand_in") == bench.logged("rating") == []


def test_skipping_the_screening_does_not_pass_it():
    bench = Bench(COLD, COLD)
    bench.engine.skip()
    assert isinstance(bench.prompt.form, Checklist)


def test_an_immersion_cannot_be_paused_or_repeated_and_alarms_at_the_limit():
    bench = with_hand_in(COLD)
    for command in (bench.engine.pause, bench.engine.repeat):
        with pytest.raises(StresslabError, match="immersion"):
            command()
    bench.wait(119.9)
    assert bench.prompt.mood == "plain"
    bench.wait(0.1)
    assert bench.prompt.mood == "alarm"
    bench.people.play()
    assert bench.logged("hand_out")[0]["early"] is False


def test_the_key_that_stops_it_works_in_the_very_moment_of_the_limit():
    bench = with_hand_in(COLD)
    bench.clock.time_s += 120.01
    bench.engine.act("hand_out")
    assert len(bench.logged("hand_out")) == 1


def test_early_removal_is_a_result_with_pain_rated_apart():
    bench = with_hand_in(COLD)
    bench.wait(12)
    bench.engine.act("first_pain")
    bench.wait(20)
    bench.engine.act("hand_out")
    assert isinstance(bench.prompt.form, Temperature)
    bench.engine.act("measured", Water(3.4))
    for value in (55, 80):
        assert isinstance(bench.prompt.display, Scale)
        bench.engine.answer(value)
    assert (bench.steps[0].outcome, bench.steps[0].ratings) == (
        "completed",
        {"stress": 55, "pain": 80},
    )
    assert bench.logged("hand_out") == [{"immersed_s": 32, "early": True}]
    assert [water["in_range"] for water in bench.logged("water")] == [True, False]


def test_skipping_the_rewarming_step_does_not_skip_the_rewarming():
    bench = with_hand_in(COLD, 'kind="recovery", seconds=120', COLD)
    bench.play_until(lambda: bench.engine.step.name == "s2")
    bench.engine.skip()
    assert bench.prompt.actions == ()
    bench.people.play()
    assert bench.steps[-1].start_s - bench.steps[0].end_s >= 120


@pytest.mark.parametrize("command", ["stop", "skip"])
def test_stopping_or_skipping_waits_for_the_hand_to_be_confirmed_out(command):
    bench = with_hand_in(COLD, COLD)
    for _ in range(2):
        getattr(bench.engine, command)()
        assert bench.prompt.display.title == "Take your hand out now"
        assert bench.logged("hand_out") == []
    bench.people.play()
    assert len(bench.logged("hand_out")) == (1 if command == "stop" else 2)


def test_a_yes_also_rules_out_an_immersion_that_has_further_questions():
    bench = Bench(COLD, f'{COLD}, screening=["A cold sore"]')
    bench.engine.act("screened", True)
    assert bench.prompt.mood == "debrief"


def test_a_child_is_never_immersed():
    bench = Bench('kind="timed", seconds=1', COLD)
    bench.engine.run.age = 12
    bench.people.play()
    assert bench.logged("step_left_out") == [{"name": "s2", "outcome": "screened_out"}]


def test_after_an_emergency_in_the_water_there_is_no_second_immersion():
    bench = with_hand_in(COLD, COLD)
    bench.engine.emergency()
    bench.engine.act("go_on")
    assert bench.prompt.mood == "debrief"
