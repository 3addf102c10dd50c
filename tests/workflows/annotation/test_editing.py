from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from study.errors import StresslabError
from study.folder import Study
from tests.annotating import project_with_clips, rate_all, staff
from workflows.annotation.editing import TurnEditor


def spans(project):
    return [turn[2:4] for turn in project.turns()]


def test_split_move_and_merge(study):
    editor = TurnEditor(project := project_with_clips(study, [10]), project.tracks()[0])
    second = editor.split(editor.turns[0], 4.013)
    assert spans(project) == [(0, 4), (4, 10)]
    editor.move(second, 6, 99)
    assert spans(project) == [(0, 4), (6, 10)]
    editor.name_speaker(editor.turns[1], " Ana  Roig", True)
    assert [turn.speaker for turn in project.turns()] == ["Ana Roig"] * 2
    editor.merge_with_next(editor.turns[0])
    assert spans(project) == [(0, 10)]


def test_a_rated_turn_keeps_its_times_even_against_undo(study):
    editor = TurnEditor(project := project_with_clips(study, [10]), project.tracks()[0])
    turn = editor.split(editor.turns[0], 4)
    staff(project, "Ana")
    rate_all(project, "Ana", lambda _: ([30], 30))
    for change in (lambda: editor.split(turn, 7), lambda: editor.move(turn, 5, 10), editor.undo):
        with pytest.raises(StresslabError, match="times are fixed"):
            change()
    dropped = editor.drop_or_keep(turn)
    assert len(project.jobs()) == 1
    editor.drop_or_keep(dropped)
    assert [job.done for job in project.jobs()] == [True, True]


@given(
    st.lists(
        st.tuples(st.integers(0, 4), st.integers(0, 9), st.floats(-1, 11), st.floats(0, 10)),
        max_size=8,
    )
)
def test_any_edits_can_be_undone_and_redone(tmp_path_factory, edits):
    project = project_with_clips(Study.open_or_create(tmp_path_factory.mktemp("a") / "s"), [10])
    editor, states = TurnEditor(project, project.tracks()[0]), [set(project.turns())]
    for kind, index, first_s, second_s in edits:
        turn = editor.turns[index % len(editor.turns)]
        change, *arguments = [
            (editor.split, turn, first_s),
            (editor.move, turn, first_s, second_s),
            (editor.add, first_s, second_s, 0),
            (editor.merge_with_next, turn),
            (editor.drop_or_keep, turn),
        ][kind]
        with suppress(StresslabError):
            change(*arguments)
        assert set(editor.turns) == set(project.turns())
        assert all(0 <= start < end <= 10 for start, end in spans(project))
        states += [set(editor.turns)] * (set(editor.turns) != states[-1])
    for state in states[-2::-1]:
        editor.undo()
        assert set(project.turns()) == state
    for state in states[1:]:
        editor.redo()
        assert set(project.turns()) == state
