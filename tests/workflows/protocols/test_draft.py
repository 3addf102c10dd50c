import tomllib
from copy import deepcopy

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from protocol.definition import SHIPPED
from study.errors import StresslabError
from workflows.protocols.draft import Draft
from workflows.protocols.fields import MODELS, shown, typed
from workflows.protocols.files import create_protocol
from workflows.protocols.outline import earlier_steps, names_in, steps_in, table_at
from workflows.protocols.sections import sections_of

BY_HAND = '''\
format_version = 1
title   = "By hand"  # ours

# About the first.
[[steps]]  # beside
kind = "timed"
name = "first"
title = 'One'
seconds = 30  # was 20
say = """
[[steps]]
# only words"""
# Still about the first.

[[steps]]
kind = "block"
name = "both"
steps = [{ kind = "timed", name = "inner", title = "{name}", seconds = "{s}" }]

[[steps.rows]]
name = "a"
s = 5

[translations.es]
One = "Uno"

[[steps]]
kind = "questionnaire"
name = "asked"
about = ["first"]

# A good question.
[[steps.questions]]
kind = "text"
name = "why"
text = "Why?"
'''


def draft_of(tmp_path, text):
    (path := tmp_path / "own.toml").write_bytes(text.encode())
    return Draft(path)


@pytest.mark.parametrize("path", sorted(SHIPPED.glob("*.toml")), ids=lambda path: path.stem)
def test_cutting_and_joining_changes_nothing(path):
    assert sections_of(text := path.read_text("utf-8")).text() == text


def test_an_edit_changes_only_its_line_and_a_default_is_not_written(study):
    draft = Draft(create_protocol(study, "Mine", SHIPPED / "wemac.toml"))
    before, draft.place = draft.text, (1,)
    draft.set("seconds", 90)
    draft.set("condition", "neutral")
    assert draft.text == before.replace('seconds = 120\ncondition = "rest"\n', "seconds = 90\n")
    before, draft.place = draft.text, (5,)
    rows = deepcopy(draft.table["rows"])
    rows[0]["seconds"] = 87
    draft.set("rows", rows)
    assert draft.text == before.replace("seconds = 86", "seconds = 87")


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_comments_travel_with_their_step_and_question(tmp_path, ending):
    draft = draft_of(tmp_path, BY_HAND.replace("\n", ending))
    draft.place = (0,)
    draft.set("seconds", 45)
    draft.move("in")
    first = BY_HAND[BY_HAND.index("# About") : BY_HAND.index('\n[[steps]]\nkind = "block"')]
    assert first.replace("[[steps]]", "[[steps.steps]]", 1).replace("30", "45") in draft.text
    draft.place = (1,)
    why = draft.table["questions"][0] | {"text": "How?"}
    draft.set("questions", [why])
    draft.set("questions", [{"kind": "valence", "name": "valence"}, why])
    assert '# A good question.\n[[steps.questions]]\nkind = "text"' in draft.text
    assert 'title   = "By hand"  # ours' in draft.text


def test_about_follows_a_renamed_step_and_stays_within_a_duplicated_block(study):
    draft = Draft(create_protocol(study, "Mine", SHIPPED / "wemac.toml"))
    assert list(earlier_steps(draft.document, (5, 4))) == [
        "neutral",
        "film",
        "feelings",
        "retelling",
    ]
    draft.place = (5, 1)
    for name in ("", "neutral", "feelings", "feelings2", "movie"):
        draft.set("name", name)
    draft.place = (5,)
    draft.duplicate()
    assert draft.protocol.steps[-2].about[0] == "clip14_movie_2"
    assert table_at(draft.document, (5, 4))["about"] == ["movie", "feelings", "retelling"]


def test_new_manikins_are_about_the_step_before_them(study):
    draft = Draft(create_protocol(study, "Mine"))
    for kind in ("stroop", "manikins"):
        draft.add(kind, "New")
    assert draft.protocol.steps[-1].about == ["stroop"]


@pytest.mark.parametrize("kind", MODELS)
def test_a_new_step_is_valid_or_names_what_only_the_lab_knows(study, kind):
    draft = Draft(create_protocol(study, "Mine"))
    draft.add(kind, "New")
    draft.place = ()
    draft.add("timed", "Between")
    draft.add(kind, "New")
    needs = {"spoken": "question", "questionnaire": "questions"}
    needs |= dict.fromkeys(["video", "audio", "picture"], "file")
    assert (draft.mistake and draft.mistake.field[0]) == needs.get(kind)
    assert len(set(names_in(draft.document))) == len(names_in(draft.document))


@pytest.mark.parametrize(
    ("text", "value", "again"),
    [("90", 90, "1:30"), ("1:30", 90, "1:30"), ("2,5", 2.5, "2.5"), ("{s}", "{s}", "{s}")],
)
def test_durations(text, value, again):
    assert (typed(text, "time"), shown(value, "time")) == (value, again)


def test_a_file_that_changed_meanwhile_is_not_overwritten(tmp_path):
    draft = draft_of(tmp_path, BY_HAND)
    draft.set("title", "Mine")
    (theirs := draft.path).write_text(BY_HAND + "# theirs\n")
    with pytest.raises(StresslabError, match="changed elsewhere"):
        draft.save()
    draft.save_as_copy()
    assert theirs.read_text().endswith("# theirs\n")
    assert (draft.path.name, Draft(draft.path).protocol.title) == ("own_2.toml", "Mine")


def test_a_file_opens_at_its_mistake_or_names_its_line(tmp_path):
    assert draft_of(tmp_path, BY_HAND.replace("s = 5", "s = -5")).place == (1, 0)
    with pytest.raises(StresslabError, match="line 9"):
        draft_of(tmp_path, BY_HAND.replace("= 30", "= 2,5"))


WORDS = st.text() | st.lists(st.sampled_from([*' \n"\\#\x1b\x7f', "[[steps]]", "word " * 9])).map(
    "".join
)
EDITS = st.one_of(
    st.tuples(st.just("set"), st.sampled_from(["title", "say"]), WORDS.filter(bool)),
    st.tuples(st.just("set"), st.just("screening"), st.lists(WORDS, min_size=1, max_size=3)),
    st.tuples(st.just("add"), st.sampled_from(list(MODELS)), st.just("New")),
    st.tuples(st.just("move"), st.sampled_from(["up", "down", "in", "out"])),
    st.tuples(st.sampled_from(["duplicate", "remove"])),
    st.tuples(st.just("translate"), st.sampled_from(["es", "fr"]), st.just({'a "b"': "c"})),
)


def tidy(table):
    steps = [tidy(step) for step in table.get("steps", [])]
    return table | {"steps": steps}


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.tuples(st.integers(0, 30), EDITS), max_size=8))
def test_any_edits_give_toml_that_reads_back_as_the_edited_document(tmp_path, edits):
    draft = draft_of(tmp_path, BY_HAND)
    expected = tidy(tomllib.loads(BY_HAND))
    for choice, (edit, *arguments) in edits:
        if not (places := [place for place, _ in steps_in(expected)]):
            break
        draft.place = place = places[choice % len(places)]
        getattr(draft, edit)(*arguments)
        if edit == "set":
            table_at(expected, place)[arguments[0]] = arguments[1]
        elif edit == "translate":
            expected["translations"].setdefault(arguments[0], {}).update(arguments[1])
        else:
            step = tidy(draft.table)
            if edit in ("move", "remove"):
                step = table_at(expected, place[:-1])["steps"].pop(place[-1])
            if edit != "remove":
                table_at(expected, draft.place[:-1])["steps"].insert(draft.place[-1], step)
        assert tidy(tomllib.loads(draft.text)) == expected
    last = draft.text
    while draft.undoable:
        draft.undo()
    assert draft.text == BY_HAND
    while draft.redoable:
        draft.redo()
    assert draft.text == last
