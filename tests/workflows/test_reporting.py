from dataclasses import replace

import numpy as np
import pytest
from bs4 import BeautifulSoup

from study.consent import PERMISSIONS
from study.errors import StresslabError
from study.events import Event
from study.handouts import read_handouts
from study.progress import unwatched
from study.session.corrections import RatingFix, log_correction
from tests.sessions import saved_session, step_events
from tests.signals import breathing_heart, intervals_of, signal_of
from tests.studies import change_person, stressed_people, stressed_visit, work_out
from workflows.export.exporting import export_study
from workflows.pages import Plot, as_html, as_text
from workflows.reporting.session_page import session_page
from workflows.reporting.study_page import study_page
from workflows.sharing import Included

MARKUP = r"<script>$\nonsense{$</script>"


def session_text(path, **included):
    return as_text(session_page(path, Included(**included), unwatched)[0])


def study_text(study, **included):
    work_out(study)
    return as_text(study_page(study, Included(**included), unwatched)[0])


@pytest.fixture
def eventful(study):
    stalled = {"stream": "acc@lsl-lab-pc-7", "since_s": 100, "silent": False}
    wording = {"scale": "pain", "value": 30, "wording": ["How painful?", "Not", "Very"]}
    more = [
        Event(70, "note", {"text": MARKUP, "about_s": 70}),
        Event(101, "stream_stalled", stalled),
        *(Event(c, "water", {"temperature_c": c, "in_range": True}) for c in (1.5, 2.9)),
        Event(180, "rating", wording),
    ]
    header = {"visit_notes": {"operator": "Operator7"}, "devices": ["polar-h10:ADDRESS7"]}
    path = stressed_visit(study, "P1", more=more, **header)
    fix = RatingFix(step="maths", attempt=1, scale="stress", value=66, reason="Reason7")
    log_correction(path, fix)
    return path


def test_free_text_and_dates_come_only_when_asked_and_addresses_never(study, eventful):
    private = [MARKUP, "Operator7", "Reason7", "2026"]
    everything = session_text(eventful, notes=True, dates=True)
    assert [text for text in private if text in everything] == private
    plain = session_text(eventful) + study_text(study)
    assert not [text for text in private if text in plain]
    for never in ("ADDRESS7", "lab-pc", str(study.folder.parent)):
        assert never not in plain + everything
    assert "Dropout of acc (LSL stream)" in plain
    blocks = session_page(eventful, Included(notes=True), unwatched)[0]
    page = BeautifulSoup(as_html(MARKUP, blocks), "html.parser")
    assert (page.script, page.title.text, bool(page.find("td", string=MARKUP))) == (
        None,
        MARKUP,
        True,
    )


def test_the_methods_say_what_was_run_and_nothing_else(eventful):
    methods = session_text(eventful).partition("## Methods")[2]
    for said in (
        "in this order: Baseline (60 s), Maths (60 s) and Recovery (60 s)",
        "2.2 °C on average (1.5 to 2.9 °C, 2 readings)",
        "pain (“How painful?”) on a visual analogue scale from 0 (“Not”) to 100 (“Very”)",
        "1 protocol deviation",
        "corrected 1 rating",
        "EEGMAT",
    ):
        assert said in methods
    assert not [unsaid for unsaid in ("ECG", "EmoDB", "Breaths", "SIMULATED") if unsaid in methods]


def test_those_left_out_are_counted_and_never_named(study):
    stressed_people(study, permissions=PERMISSIONS)
    refusing = stressed_visit(study, "Refusing", permissions=["physiology"])
    stressed_visit(study, "Withdrawn1", permissions=[])
    stressed_visit(study, "Asleep")
    change_person(study, "Asleep", excluded="Snored", age=95)
    change_person(study, "P1", age=30)
    text = study_text(study)
    assert not [name for name in ("Refusing", "Withdrawn1", "Asleep", "Snored") if name in text]
    assert "enrolled 7 participants, of whom 1 withdrew, and excluded 1; a further 1 had" in text
    assert "4 sessions from 4 participants (mean age 30.0 years, known for 1)" in text
    assert "+45.0 (24.5 to 65.5)" in text
    assert "Refusing" in study_text(study, in_house=True)
    with pytest.raises(StresslabError, match="no consent to sharing"):
        session_text(refusing)


def test_a_session_with_little_in_it_has_a_report_and_a_simulated_one_says_so(study):
    skin = signal_of("eda", [1.0] * 80, 4)
    text = session_text(saved_session(study, "P1", skin, imported_as="CSV"))
    assert "skin conductance at 4 Hz (imported from CSV files)" in text
    assert "nothing to check" in study_text(study)
    heart = intervals_of(breathing_heart(20, 60))
    heart = replace(heart, stream=replace(heart.stream, origin="simulated"))
    assert session_text(saved_session(study, "P2", heart)).count("SIMULATED") == 2


def test_the_command_writes_one_page_and_logs_it(study, stresslab, tmp_path):
    stressed_people(study, title=MARKUP)
    work_out(study)
    done = stresslab("report", study.folder, cwd=tmp_path)
    assert (done.returncode, done.stdout) == (0, "Pilot study report.html\n")
    page = BeautifulSoup((out := tmp_path / done.stdout.strip()).read_text("utf-8"), "html.parser")
    assert not page.select("script, link, [href]")
    assert [tag["src"][:22] for tag in page.select("[src]")] == ["data:image/png;base64,"]
    assert page.find("td", string=MARKUP)
    (handout,) = read_handouts(study.folder).entries
    assert (handout.path, handout.people) == (out, ["P1", "P10", "P2", "P3"])
    assert "is there already" in stresslab("report", study.folder, "--out", out).stderr


def test_a_replay_goes_out_only_with_its_sources_consent_and_is_logged_as_theirs(study, tmp_path):
    source = stressed_visit(study, "P01", permissions=["physiology"])
    replay = stressed_visit(study, "P02", devices=[f"replay:{source}"])
    with pytest.raises(StresslabError, match=r"P01 is left out of reports \(no consent to sharing"):
        session_text(replay)

    source.unlink()  # so that they can be named for the replay alone
    in_house = Included(in_house=True)
    assert session_page(replay, in_house, unwatched)[1] == ["P02", "P01"]
    assert study_page(study, in_house, unwatched)[1] == ["P01", "P02"]
    export_study(study, tmp_path / "out", "edf", in_house, jobs=1)
    assert [handout.people for handout in read_handouts(study.folder).entries] == [["P01", "P02"]]


def test_a_wearer_s_curve_is_in_the_study_s_report(study):
    heart = intervals_of(np.r_[breathing_heart(90, 60), breathing_heart(90, 95)])
    events = step_events("baseline", 0, 70, condition="rest", baseline="silent")
    saved_session(study, "P01", heart, events=events, team="first")
    work_out(study)
    blocks = study_page(study, Included(), unwatched)[0]
    (plot,) = (block for block in blocks if isinstance(block, Plot))
    (figures,) = plot.png.args[0].values()
    stress = [score.stress for score in figures.scores if score.stress is not None]
    assert stress[0] < 50 < stress[-1]
