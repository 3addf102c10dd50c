import pytest

from protocol.definition import SHIPPED, load_protocol, parse_protocol
from protocol.scripted import usual_length_s
from study.errors import StresslabError
from tests.protocol.bench import Bench, protocol_of

TASKS = ["stroop", "subtraction", "stressful_story", "your_day", "music", "cold_water_1"]
TASKS += ["cold_water_2", "stairs", "shoes"]
SEEN = '{kind="picture", name="seen", file="a"}'
FELT = '{kind="manikins", name="felt", about=["seen"]}'


@pytest.mark.parametrize(
    ("name", "minutes"), [("stress", 70), ("paper", 33), ("short", 5), ("wemac", 63)]
)
def test_shipped_protocols_take_as_long_as_the_manual_says(name, minutes):
    assert round(usual_length_s(load_protocol(SHIPPED / f"{name}.toml")) / 60) == minutes


@pytest.mark.parametrize("name", ["stress", "paper"])
def test_every_task_is_rated_and_the_shoes_follow_the_stairs(name):
    bench = Bench(shipped=name)
    bench.people.play()
    assert [s.name for s in bench.steps if s.stress is not None and not s.baseline] == TASKS
    names = [step.name for step in bench.steps]
    assert names[names.index("stairs") + 1] == "shoes"
    assert "exertion" in bench.steps[names.index("stairs")].ratings


@pytest.mark.parametrize(
    ("step", "words"),
    [
        ('kind="cold_water", seconds=181', "step 1, seconds is 181; make it at most 180"),
        ('kind="cold_water", rewarm_seconds=1', "rewarm_seconds is 1; make it at least 120"),
        ('kind="cold_water", temperature_c=-5', "temperature_c is -5; make it at least 0"),
        ('kind="cold_water", starts_at_once=true, screening=3', "screening is not a list"),
        ('kind="timed", secnds=6', "secnds is not known here; remove it, or make it seconds"),
        ('kind="timed", seconds=nan', "seconds is nan"),
        ('kind="timed", seconds="2 min"', "make it a number"),
        ('kind="Stroop"', 'kind is "Stroop"; make it stroop'),
        ("kind=timed", "line 3"),
        ('kind="video", file="../../clip.mp4"', "leads out of the study’s stimuli folder"),
        ('kind="recovery", until_settled=true', "needs a cap"),
        ('kind="spoken", question="?", seconds=91', "longest_seconds is less than seconds"),
        ('kind="recovery", longest_seconds=60', "longest_seconds is less than seconds"),
        ('kind="spoken", question="Why {photo}?"', "needs photo, which only a block with rows"),
        (f'kind="block", order="shuffled", steps=[{SEEN}, {FELT}]', "can put after this step"),
        (f'kind="block", order="latin_square", steps=[{SEEN}, {FELT}]', "can put after this step"),
        (
            f'kind="block", rows=[{{name="r"}}], steps=[{SEEN.replace("seen", "seer")}, {FELT}]',
            'no earlier step "seen", .* only the block’s own steps count; make it seer',
        ),
        (
            f'kind="block", steps=[{SEEN}, {FELT}, {FELT.replace("felt", "again")}]',
            'step 1.3, an earlier step asks "valence" about seen too',
        ),
        (
            f'kind="block", steps=[{SEEN[:-1]}, dial=true, dial_name="arousal"}}, {FELT}]',
            'asks "arousal" about seen too',
        ),
        (f'kind="block", steps=[{{kind="block", name="s1", steps=[{SEEN}]}}]', "two blocks are"),
        ('kind="manikins", about=["film"]', 'no earlier step "film"'),
        ('kind="questionnaire", questions=[{kind="choice", name="a", text="?"}]', "two options"),
        (
            'kind="block", rows=[{name="a"}, {name="b"}, {name="c"}, {name="d"}, {name="e"}],'
            ' steps=[{kind="cold_water", name="x", title="X"}]',
            "over 4 immersions",
        ),
    ],
)
def test_a_mistake_is_reported_with_its_place(step, words):
    with pytest.raises(StresslabError, match=words):
        protocol_of(step)


def test_the_usual_debrief_speaks_of_hard_tasks_only_after_one():
    steps = 'kind="picture", file="a"', 'kind="stroop"', 'kind="subtraction"'
    assert ["too hard" in protocol_of(step).debrief for step in steps] == [False, True, True]


def test_two_steps_cannot_share_a_name():
    text = (SHIPPED / "short.toml").read_text().replace('name = "stroop"', 'name = "baseline"')
    with pytest.raises(StresslabError, match='named "baseline"'):
        parse_protocol(text, "copy")


@pytest.mark.parametrize(
    ("right", "wrong", "words"),
    [
        ("seconds = 120", "seconds = -1", "step 2, seconds is -1"),
        ('"Did you like the video?"', "37", "step 4, questions 6 text is not text"),
        ("longest_seconds = 180", "longest = 180", "step 6.6, longest is not known"),
        ('"clip{number}"', '"clip{nr}"', "step 6.2, file needs nr, which the row clip01 lacks"),
        ('order = "fixed"', 'order = "random"', "step 6, order is 'random'; make it 'fixed'"),
    ],
)
def test_a_mistake_in_a_written_file_has_its_line(right, wrong, words):
    text = (SHIPPED / "wemac.toml").read_text().replace(right, wrong, 1)
    line = text[: text.index(wrong + "\n")].count("\n") + 1
    with pytest.raises(StresslabError, match=f"line {line}, {words}"):
        parse_protocol(text, "copy")
