from functools import partial

import pytest

from protocol.prompts import SKIP_THE_REST, Media
from study.stimuli import find_stimulus
from tests.clips import write_picture
from tests.protocol.bench import Bench

QUESTIONS = """kind="questionnaire", questions=[{kind="yes_no", name="liked", text="?"},
{kind="scale", name="known", text="?", points=5}, {kind="text", name="why", text="?"}]"""


def logged(bench, kind):
    return [event.details for event in bench.events if event.kind == kind]


def test_each_answer_is_logged_and_one_that_is_cut_off_is_missing():
    bench = Bench(QUESTIONS)
    bench.engine.answer("No")
    with pytest.raises(ValueError, match="not an answer"):
        bench.engine.answer(6)
    bench.engine.answer(5)
    bench.engine.stop()
    answers = [(a["question"], a["value"], a["why_missing"]) for a in logged(bench, "answer")]
    assert answers == [("liked", "No", None), ("known", 5, None), ("why", None, "cut_off")]


def test_skip_passes_over_one_question_and_the_rest_can_be_skipped_at_once():
    bench = Bench(QUESTIONS, QUESTIONS)
    bench.engine.skip()
    bench.engine.answer(None)
    bench.engine.answer("Because")
    bench.engine.pause()
    bench.engine.act(SKIP_THE_REST.name)
    reasons = [answer["why_missing"] for answer in logged(bench, "answer")]
    assert reasons == ["skipped", "declined", None, "cut_off"]
    assert [step.outcome for step in bench.steps] == ["completed", "skipped"]


@pytest.mark.parametrize("step", ['kind="picture", file="a"', 'kind="recovery", picture="a"'])
def test_a_file_that_has_gone_is_never_shown_and_resume_looks_for_it_again(tmp_path, step):
    bench = Bench('kind="timed", seconds=5', step)
    bench.engine.run.find_stimulus = partial(find_stimulus, tmp_path)
    bench.engine.skip()
    for _ in range(2):
        bench.engine.shown()
        assert (bench.engine.paused_by, bench.steps) == ({"supervisor"}, [])
        bench.engine.resume()
        bench.wait(1)
    assert logged(bench, "stimulus_failed")[0]["message"] == "a is missing from the stimuli folder."
    path = write_picture(tmp_path / "a.png")
    bench.engine.resume()
    bench.wait(0)
    bench.engine.shown()
    assert (bench.prompt.display.file.path, bench.steps[0].name) == (path, "s2")


def test_a_stimulus_begins_when_it_is_shown_and_its_dial_gives_a_mean_over_time():
    bench = Bench('kind="picture", file="a.png", seconds=10, dial=true')
    engine, clock = bench.engine, bench.clock
    clock.time_s = 0.3
    engine.turn_dial(99)  # nothing is there to rate yet
    engine.shown()
    for time_s, value in ((2.3, 20), (8.3, 60)):
        clock.time_s = time_s
        engine.turn_dial(value)
        engine.answer()
    clock.time_s = 10.3
    engine.tick()
    (step,) = bench.steps
    (onset,) = (event for event in bench.events if event.kind == "stimulus_onset")
    assert (onset.time_s, step.start_s, step.end_s) == (0.3, 0.3, 10.3)
    assert [(d["media_s"], d["value"]) for d in logged(bench, "dial")] == [(2, 20), (8, 60)]
    assert logged(bench, "answer")[0]["value"] == 30


def test_a_stimulus_that_fails_waits_for_the_supervisor():
    bench = Bench('kind="video", file="a"', 'kind="timed", seconds=5')
    bench.engine.stimulus_failed("No sound can be played.")
    bench.engine.shown()
    assert (bench.engine.paused_by, bench.steps) == ({"supervisor"}, [])
    bench.engine.skip()
    assert not isinstance(bench.prompt.display, Media)


@pytest.mark.parametrize(("by", "end_s"), [("settled", 40), ("supervisor", 40), ("cap", 90)])
def test_a_recovery_ends_by_the_body_the_supervisor_or_its_cap_but_never_early(by, end_s):
    bench = Bench('kind="recovery", seconds=30, longest_seconds=90, until_settled=true')
    engine, clock = bench.engine, bench.clock
    for time_s in (20, 40, 90):
        clock.time_s = time_s
        engine.tick()
        if by == "settled":
            engine.body_settled()
        elif by == "supervisor":
            engine.act("done")
    assert (logged(bench, "recovery_end")[0]["by"], bench.steps[0].end_s) == (by, end_s)
