import shutil
from functools import cache

import edfio
import pytest

from protocol.definition import SHIPPED, load_protocol, parse_protocol
from study.answers import answers_of
from study.errors import StresslabError
from study.folder import Study
from study.formats import open_source
from study.progress import unwatched
from study.session.corrected import CorrectedSession
from study.session.corrections import ExcludedAttempt, log_correction
from study.session.schema import Header
from study.session.whole import write_session
from study.text import as_typed
from tests.answering import played
from tests.protocol.bench import Bench
from tests.sessions import STARTED_AT, saved_session
from tests.signals import intervals_of
from tests.studies import work_out
from tests.workflows.export.planted import every_byte, table, validated
from workflows.export.exporting import export_study
from workflows.pages import as_text
from workflows.reporting.conduct import conduct_of
from workflows.reporting.methods import methods
from workflows.reporting.session_page import session_page
from workflows.sharing import Included

TYPED = "A scripted answer"
PROTOCOL = """format_version = 1
title = "Pictures"
[[steps]]
kind = "questionnaire"
name = "start"
questions = [
  {kind = "text", name = "fears", text = "Of what?"},
  {kind = "choice", name = "año", text = "=Which?", options = ["=1+1", "-5 | 7"]},
  {kind = "choice", name = "Ano", text = "How many?", options = ["-1", "+2.0"]},
]
[[steps]]
kind = "block"
name = "pictures"
order = "latin_square"
rows = [{name = "cat"}, {name = "dog"}]
steps = [
  {kind = "picture", name = "seen", file = "{name}", seconds = 9, dial = true},
  {kind = "manikins", name = "felt", about = ["seen"]},
  {kind = "recovery", name = "rest", seconds = 2, longest_seconds = 4, until_settled = true},
]
[[steps]]
kind = "questionnaire"
name = "end"
about = ["cat_seen"]
questions = [{kind = "yes_no", name = "liked", text = "Did you like it?"}]
"""


@pytest.fixture(scope="module")
def asked(tmp_path_factory):
    study = Study.open_or_create(tmp_path_factory.mktemp("asked") / "Pictures")
    for position, language in enumerate(("en", "es")):
        protocol = parse_protocol(PROTOCOL, "pictures")
        path = played(study, f"P{position}", protocol, position, language=language)
    log_correction(path, ExcludedAttempt(step="cat_seen", attempt=1))
    work_out(study)
    return study


@pytest.fixture(scope="module")
def out(asked, tmp_path_factory):
    @cache
    def export(kind, notes=False):
        folder = tmp_path_factory.mktemp(kind)
        return export_study(asked, folder, kind, Included(notes=notes), jobs=1).folder

    return export


def given(path):
    with CorrectedSession(path) as session:
        return {(answer.step, answer.question): answer.value for answer in answers_of(session)}


def test_statistics_have_each_answer_on_the_row_of_the_step_that_it_is_about(asked, out):
    rows = table(out("csv"), "statistics").set_index(["participant", "step"]).filter(like="answer_")
    first, second = map(given, asked.sessions())
    described = table(out("csv"), "dictionary").query("table == 'statistics'")["column"]
    assert [name for name in described if "answer_" in name] == list(rows)
    assert rows.loc["P0", "cat_seen"].dropna().to_dict() == {
        "answer_dial": first["cat_seen", "dial"],
        "answer_liked": first["end", "liked"] == "Yes",
        **{f"answer_{q}": first["cat_felt", q] for q in ("valence", "arousal", "dominance")},
    }
    start = rows.loc["P1", "start"].dropna()
    assert list(start.index) == ["answer_ano", "answer_Ano_2"]
    assert start["answer_ano"] != as_typed(start["answer_ano"]) == second["start", "año"]
    assert float(start["answer_Ano_2"]) == float(second["start", "Ano"])
    # The cat's picture is excluded, so the answers about it describe no attempt.
    assert set(rows.loc["P1"].dropna(how="all").index) == {"start", "dog_seen", "cat_felt", "end"}


def test_tables_have_the_dial_onsets_endings_language_and_order(out):
    sessions, dial, events = (table(out("csv"), name) for name in ("sessions", "dial", "events"))
    assert sessions[["language", "position"]].to_numpy().tolist() == [["en", 0], ["es", 1]]
    assert set(dial.query("participant == 'P1'")["step"]) == {"dog_seen"}
    onsets = events.query("event == 'stimulus_onset'")
    assert onsets["file"].tolist() == ["cat", "dog", "dog"]
    assert onsets["length_s"].tolist() == [9] * 3
    assert events.query("event == 'recovery_end'")["ended_by"].notna().tolist() == [True] * 4


@pytest.mark.parametrize("kind", ["csv", "bids", "edf"])
def test_typed_answers_go_only_with_notes(out, kind):
    assert [TYPED.encode() in every_byte(out(kind, notes)) for notes in (False, True)] == [0, 1]


def test_edf_has_onsets_and_answers(asked, out):
    texts = [a.text for a in edfio.read_edf(out("edf", False) / "P0_visit-1.edf").annotations]
    arousal = given(asked.sessions()[0])["dog_felt", "arousal"]
    assert {"stimulus_onset: cat", f"answer in dog_felt: arousal {arousal}"} <= set(texts)


def test_bids_is_valid_and_comes_back_whole(asked, out, tmp_path):
    assert [i for i in validated(out("bids", True))[1] if i["severity"] == "error"] == []
    for position, path in enumerate(asked.sessions()):
        source, copy = open_source([out("bids", True) / f"sub-P{position}"]), tmp_path / path.name
        header, log = Header("P", **source.details["header"]), source.events
        write_session(copy, header, STARTED_AT, source.streams, source.blocks(), lambda _, e=log: e)
        with CorrectedSession(path) as before, CorrectedSession(copy) as after:
            assert (header.language, header.position) == (before.header.language, position)
            assert repr(answers_of(after)) == repr(answers_of(before))  # 1 is not 1.0 here
            assert after.steps() == before.steps()
            for kind in ("dial", "stimulus_onset", "recovery_end") * (position == 0):
                was, now = ([e for e in s.events() if e.kind == kind] for s in (before, after))
                assert now == was != []


def test_an_answer_off_its_scale_is_refused_on_import(out, tmp_path):
    folder = shutil.copytree(out("bids", False) / "sub-P0", tmp_path / "sub-P0")
    file = next(folder.rglob("*answers_beh.tsv"))
    file.write_text(file.read_text().replace("\tarousal\tarousal\t", "\tarousal\tarousal\t1"))
    with pytest.raises(StresslabError, match="off its scale"):
        open_source([folder])


def methods_of(paths):
    sessions = []
    for path in paths:
        with CorrectedSession(path) as session:
            sessions.append(conduct_of(session))
    return as_text(methods("", sessions, None, simulated=False))


def test_reports_say_what_was_asked_and_how_it_was_ordered(asked):
    page = as_text(session_page(asked.sessions()[0], Included(), unwatched)[0])
    assert f"valence: {given(asked.sessions()[0])['cat_felt', 'valence']};" in page
    assert TYPED not in page
    said = methods_of(asked.sessions())
    for words in (
        "order was counterbalanced across participants by a Latin square",
        "language was English in 1 session and Spanish in 1 session",
        "The stimuli were 2 picture files",
        "“Did you like it?” (yes or no)",
    ):
        assert words in said


def test_the_methods_sum_up_wemac(study):
    said = methods_of([played(study, "P1", load_protocol(SHIPPED / "wemac.toml"))])
    block = "28 videos, 28 spoken answers, 14 questionnaires and 14 recovery periods"
    assert f"a block whose order was fixed ({block})" in said
    assert said.count("Which emotion did you feel most?") == 1
    assert "Clip 2" not in said


def test_the_table_tells_a_refusal_from_a_question_that_was_cut_off(study):
    bench = Bench('kind="manikins"')
    bench.engine.answer(None)
    bench.engine.stop()
    saved_session(study, "P1", intervals_of([800] * 9), events=bench.events)
    folder = export_study(study, study.folder.parent / "out", "csv", Included(), jobs=1).folder
    assert table(folder, "answers")["why_missing"].tolist() == ["declined", "cut_off"]
