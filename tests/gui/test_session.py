import numpy as np
import pytest
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QApplication

from gui.look.theme import look
from gui.participant.answering import CONFIRM_BOX, SKIP_BOX
from gui.session.trace import Trace
from protocol.prompts import Scale, Stimulus
from study.folder import Setup
from study.session.reader import Session
from tests.protocol.bench import protocol_of
from tests.rigs import wait_for
from tests.rigs.kills import LoneWindow
from tests.rigs.polar_h10 import PolarH10
from tests.signals import signal_of
from tests.workflows.conducting import ecg_saved_until_s

REST = 'kind="timed", seconds=70, baseline="silent", ratings=["stress"], starts_at_once=true'
STROOP = 'kind="stroop", seconds=60, practice_trials=0'


@pytest.fixture
def begin(open_app, study):
    def begin(*steps, monitors=2, start=True):
        study.protocols_folder.mkdir(exist_ok=True)
        (study.protocols_folder / "own.toml").write_text(protocol_of(*steps).toml)
        study.settings.setup = Setup(
            protocol="own", sensors=["simulated"], microphone="simulated:voice"
        )
        user = open_app(study, monitors)
        user.connect()
        if start:
            user.press("F5")
        return user

    return begin


def logged(user, kind):
    user.pause(0.5)
    user.until(lambda: not user.running.recording._link.unsaved)
    return [e.details for e in user.running.monitor.session.events() if e.kind == kind]


def pixels_of(widget, colour):
    image = widget.grab().toImage()
    return np.count_nonzero(np.frombuffer(image.constBits(), np.uint32) == QColor(colour).rgb())


def into_the_stroop(user):
    user.press("F5", "space", "F1", "F1", "F1", "F1", "space")
    assert isinstance(user.display, Stimulus) and user.engine.run.running


def test_the_curves_really_have_pixels(begin):
    """https://github.com/pyqtgraph/pyqtgraph/issues/3323"""
    user = begin(REST)
    console = user.running.console
    assert pixels_of(console.stress.view, look().accent) == 0
    user.wait(200)
    assert pixels_of(console.stress.view, look().accent) > 200
    assert pixels_of(console.signals.lanes["ecg"].trace, look().danger) > 200


def test_each_person_s_keys_work_from_either_window_and_never_do_the_other_s_job(begin):
    user = begin(REST, REST)
    assert user.running.second.view.isFullScreen()
    for window, value in ((user.window, 31), (user.running.second.view, 100)):
        user.focus(window)
        before = user.engine.prompt
        user.press("space", "Return", "1", "Tab", "space", "F9")
        assert user.engine.prompt is before
        user.wait(70)
        user.pause(0.4)
        user.press("F1", "F5", "space")
        assert user.running.participant_view.rating.value is None
        user.rate(value)
    assert [rating["value"] for rating in logged(user, "rating")] == [31, 100]
    assert len(logged(user, "marker")) == 2


def test_a_scale_cannot_be_confirmed_untouched_and_a_skip_is_missing(begin):
    user = begin(REST)
    user.wait(70)
    user.click_box(CONFIRM_BOX)
    assert isinstance(user.display, Scale)
    user.click_box(SKIP_BOX)
    assert [rating["value"] for rating in logged(user, "rating")] == [None]


def test_a_note_stays_text_and_its_digits_never_become_a_rating(begin):
    user = begin(REST)
    user.press("F10")
    user.type("<b>coughed")
    user.wait(70)
    user.pause(0.4)
    user.type(" 3 times</b>")
    assert not isinstance(user.display, Scale)
    user.press("Return")
    user.rate(12)
    assert [rating["value"] for rating in logged(user, "rating")] == [12]
    user.finish()
    assert user.sees("<b>coughed 3 times</b>")


def test_with_one_monitor_the_two_take_turns_through_a_neutral_screen(begin):
    user = begin(REST, 'kind="subtraction"', monitors=1)
    user.wait(70)
    assert user.display.title == "Participant’s turn" and not user.sees("Predicted")
    user.photograph("one-screen-to-participant")
    user.press("F5")
    assert user.display.title == "Participant’s turn"
    user.press("space")
    user.rate(20)
    user.press("space", "Return")
    assert user.display.title == "Supervisor’s turn" and not user.sees("Predicted")
    user.photograph("one-screen-to-supervisor")
    user.press("F5")
    assert user.sees("Turn the laptop away") and not user.engine.run.running


def test_unplugging_the_monitor_in_the_stroop_holds_it_and_makes_it_keyed(begin):
    user = begin(STROOP)
    into_the_stroop(user)
    user.plug_in(1)
    user.until(lambda: user.engine.paused_by)
    assert not user.running.second.view.isVisible() and not user.sees("Expected")
    user.wait(20)
    assert user.engine.seconds_left() == 60
    user.focus(user.window)
    user.press("space")
    user.wait(3.2)
    user.press("space")
    user.photograph("one-screen-stroop")
    user.press(str(user.display.keys.index(user.display.ink) + 1))
    assert [(t["mode"], t["right"]) for t in logged(user, "stroop_trial")] == [
        ("spoken", None),
        ("keyed", True),
    ]
    user.plug_in(2)
    user.until_seen("Predicted")
    assert user.running.second.view.isVisible()


@pytest.mark.parametrize("wanted", [True, False])
def test_the_photodiode_s_corner_is_white_just_while_a_word_is_up(begin, study, wanted):
    study.settings.photodiode_patch = wanted
    user = begin(STROOP)
    view = user.running.participant_view
    into_the_stroop(user)
    corners = []
    for _ in range(2):
        corners.append(view.grab().toImage().pixelColor(5, view.height() - 5).name())
        user.press("F1")
    assert corners == ["#ffffff", "#000000"] if wanted else corners[0] == corners[1]


def test_the_emergency_key_works_on_the_participant_s_turn_and_shows_no_prediction(begin, study):
    study.settings.emergency_instructions = "Ring the porter on 2222."
    user = begin(REST, monitors=1)
    user.wait(70)
    user.press("space", "Escape")
    assert user.sees("Ring the porter") and not user.sees("Predicted")
    assert len(logged(user, "adverse_event")) == 1
    user.wait(10)
    assert user.running.monitor.session.extent("ecg")[1] == pytest.approx(80)


def test_the_emergency_key_works_outside_a_session(open_app, study):
    user = open_app(study)
    user.press("Escape")
    assert "Stay with the participant" in QApplication.activeModalWidget().text()
    QApplication.activeModalWidget().close()


def test_both_screens_show_when_the_voice_is_recorded(begin):
    user = begin('kind="timed", seconds=30, microphone=true')
    view = user.running.second.view
    for key, words, red in (
        (None, "Voice not stored", False),
        ("F5", "Recording voice", True),
        ("F4", "muted", False),
    ):
        user.press(*filter(None, [key]))
        user.until_seen(words)
        assert bool(pixels_of(view, "#ff8585")) == red


def test_a_study_can_hide_predictions_and_still_keep_them(begin, study):
    study.settings.hide_predictions = True
    user = begin(REST)
    user.wait(100)
    assert not user.sees("Predicted")
    user.rate(5)
    with Session(user.finish()) as session:
        assert session.scores()[-1].stress
    stress = user.window.page.timeline.stress
    assert (len(stress.curve.getData()[0]), len(stress.reports.getData()[0])) == (0, 1)


def test_closing_the_window_leads_to_the_debrief(begin):
    user = begin(REST)
    for _ in range(2):
        assert not user.window.close()
    with Session(user.finish()) as session:
        assert session.steps()[0].outcome == "stopped"


def test_going_back_before_the_start_leaves_nothing_and_keeps_what_was_typed(begin, study):
    user = begin(REST, start=False)
    user.press("F12")
    user.until_seen("This visit")
    assert user.window.page.person.code.text() == "P01"
    assert (study.sessions(), study.codes()) == ([], [])


def test_a_note_that_is_open_keeps_the_keys_from_the_temperature(begin):
    user = begin('kind="cold_water"')
    user.click("I asked them all")
    user.press("F5")
    user.type("2")
    user.press("Return", "F5", "F10")
    user.type("pain is ")
    user.press("F5")
    user.type("8")
    user.press("Return")
    user.type("2.5")
    user.press("Return")
    assert [water["temperature_c"] for water in logged(user, "water")] == [2, 2.5]
    assert logged(user, "note")[0]["text"] == "pain is 8"


def test_a_dropout_on_the_stairs_is_expected_and_elsewhere_an_alarm(open_app, study, radio):
    strap, stairs = (
        radio.add(PolarH10([0, 900])),
        'kind="activity", usual_seconds=9, out_of_range=true',
    )
    study.protocols_folder.mkdir()
    (study.protocols_folder / "own.toml").write_text(
        protocol_of(f"{stairs}, starts_at_once=true", REST).toml
    )
    study.settings.setup = Setup(protocol="own", microphone=None)
    user = open_app(study, real_time=True)
    user.connect()
    user.until(lambda: strap.sent_uv)
    user.press("F5")
    strap.in_reach = False
    radio.drop(strap)
    user.until_seen("Out of range, as expected")
    user.press("F5")
    user.until(lambda: user.running.console.alert.tone == "danger")


def test_after_a_power_cut_the_session_opens_whole_and_can_be_resumed_or_finished(open_app, study):
    for button in ("Rejoin", "Finish and keep it"):
        with LoneWindow(study, REST) as app:
            wait_for(lambda: ecg_saved_until_s(app.path) > 1)
        for index in app.path.parent.glob("*-shm"):
            index.unlink()  # shared memory does not outlive the power
        user = open_app(study, real_time=True)
        user.click(button)
        if button == "Rejoin":
            user.until_seen("Rejoin the protocol", 30)
            user.press("F5", "F12", "F12")
            user.finish()
        user.until_seen("Show all", 30)
        with Session(app.path) as session:
            assert session.finished and session.warnings() == []
            assert len(session.gaps("ecg")) == (button == "Rejoin")
            assert session.covered_s("ecg", 0, 0.8) == pytest.approx(0.8)
        user.window.hide()


def test_a_trace_that_begins_at_exactly_zero_is_drawn(qtbot):
    qtbot.addWidget(trace := Trace("resp"))
    trace.resize(200, 60)
    trace.show_signal(signal_of("resp", np.zeros(100), 25))
    trace.scroll_to(4)
    assert pixels_of(trace, look().card) < 200 * 60 - 20
