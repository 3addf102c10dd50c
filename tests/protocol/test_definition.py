import pytest

from protocol.definition import SHIPPED, load_protocol, parse_protocol
from protocol.scripted import usual_length_s
from study.errors import StresslabError
from tests.protocol.bench import Bench, protocol_of

TASKS = ["stroop", "subtraction", "stressful_story", "your_day", "music", "cold_water_1"]
TASKS += ["cold_water_2", "stairs", "shoes"]


@pytest.mark.parametrize(("name", "minutes"), [("stress", 70), ("paper", 33), ("short", 5)])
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
        ('kind="cold_water", seconds=181', "step 1, seconds"),
        ('kind="cold_water", rewarm_seconds=1', "rewarm_seconds"),
        ('kind="cold_water", starts_at_once=true, screening=3', "screening"),
        ('kind="timed", seconds=5, secnds=6', "secnds"),
        ('kind="timed", seconds=nan', "seconds"),
        ('kind="juggling"', "kind must be"),
        ("kind=timed", "line 3"),
    ],
)
def test_a_mistake_is_reported_with_its_place(step, words):
    with pytest.raises(StresslabError, match=words):
        protocol_of(step)


def test_two_steps_cannot_share_a_name():
    text = (SHIPPED / "short.toml").read_text().replace('name = "stroop"', 'name = "baseline"')
    with pytest.raises(StresslabError, match='named "baseline"'):
        parse_protocol(text, "copy")
