from collections import Counter
from itertools import pairwise

import pytest

from protocol.blocks import latin_row
from study.errors import StresslabError
from tests.protocol.bench import protocol_of
from tests.sessions import consenting, saved_session
from workflows.readiness import position_for

TASK = '{{kind="timed", name="{}", title="T", seconds=5}}'
PAIR = '{{kind="block", name="{0}", steps=[{1}, {2}]}}'


def block_of(order):
    parts = (PAIR.format(n, TASK.format(n), TASK.format(f"{n}_rest")) for n in "abc")
    return protocol_of(
        'kind="timed", seconds=5', f'kind="block", order="{order}", steps=[{",".join(parts)}]'
    )


@pytest.mark.parametrize("count", range(2, 9))
def test_in_a_latin_square_each_part_has_each_place_and_each_forerunner_equally_often(count):
    rows = [latin_row(count, position) for position in range(count * (1 + count % 2))]
    places = Counter(pair for row in rows for pair in enumerate(row))
    forerunners = Counter(pair for row in rows for pair in pairwise(row))
    assert (len(places), len(set(places.values()))) == (count**2, 1)
    assert (len(forerunners), len(set(forerunners.values()))) == (count * (count - 1), 1)


@pytest.mark.parametrize("order", ["shuffled", "latin_square"])
def test_a_block_s_parts_move_whole_and_what_is_outside_it_stays(order):
    protocol = block_of(order)
    orders = {tuple(protocol.order_for(n, n)) for n in range(60)}
    assert len(orders) == 6
    assert all(o[0] == "s1" and o[2::2] == tuple(f"{n}_rest" for n in o[1::2]) for o in orders)
    assert protocol.order_for(7, 3) == block_of(order).order_for(7, 3)


def test_a_row_fills_in_its_steps():
    step = '{kind="timed", name="x", title="{s}", say="For {s} s", seconds="{s}"}'
    rows = '[{name="a", s=5}, {name="b", s=7.5}]'
    steps = protocol_of(f'kind="block", rows={rows}, steps=[{step}]').steps
    assert [(s.name, s.title, s.say, s.seconds) for s in steps] == [
        ("a_x", "5", "For 5 s", 5),
        ("b_x", "7.5", "For 7.5 s", 7.5),
    ]


def test_rows_within_rows_cannot_multiply_without_end():
    rows = ",".join(f'{{name="r{n}"}}' for n in range(900))
    inner = f'{{kind="block", name="i", rows=[{rows}], steps=[{TASK.format("x")}]}}'
    with pytest.raises(StresslabError, match="over 1,000 steps"):
        protocol_of(f'kind="block", rows=[{rows}], steps=[{inner}]')


def test_each_participant_takes_the_next_row_and_one_who_is_excluded_frees_theirs(study):
    protocol = block_of("latin_square")

    def attend(code, device="polar-h10"):
        position = position_for(study, consenting(code), protocol, [device])
        saved_session(study, code, protocol_name=protocol.name, position=position, devices=[device])
        return position

    assert [attend(code, "simulated:vest") for code in ("try", "P3")] == [0, 1]
    assert [attend(code) for code in ("P1", "P2", "P3", "P2")] == [0, 1, 2, 1]
    study.save_participant(study.participant("P1").model_copy(update={"excluded": ""}))
    assert [attend("P4"), attend("P5")] == [0, 3]
