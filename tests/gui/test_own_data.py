"""Bringing recordings in, correcting them, and erasing someone, in the real window."""

import shutil

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF
from PySide6.QtGui import QColor

from gui.look.theme import look
from processing.heart import beats_between
from study.backup import back_up, set_backup_folder
from study.formats import open_recording
from study.handouts import note_handout
from tests.gui.user import PHOTOGRAPHING
from tests.sessions import saved_session, step_events
from tests.signals import signal_of

pytestmark = pytest.mark.parametrize(
    "appearance", ["light", "dark"] if PHOTOGRAPHING else ["light"]
)


def point_at(user, plot, time_s):
    timeline, box = user.window.page.timeline, plot.box
    return timeline.mapFromScene(box.mapViewToScene(QPointF(time_s, box.viewRect().center().y())))


def test_drop_correct_the_preview_and_import(open_app, study, shared, tmp_path, appearance):
    folder, data = tmp_path / "old", shared / "data"
    folder.mkdir()
    shutil.copy(data / "ecg-subtraction" / "e00.edf", folder)
    (folder / "labels.csv").write_text(
        "subject,file,phase,start_s,end_s,stress\ne00,e00.edf,<b>rest,0,180,0\n"
    )
    (folder / "P07 belt.csv").write_text("resp\n" + "\n".join(map(str, range(500))))
    user = open_app(study, appearance=appearance)
    user.drop(folder)
    dialog = user.dialog()
    assert user.sees("rate") and user.sees("Import 1 recording")
    user.look_at("40-import-asks", dialog)
    user.fill(dialog.columns.fields["resp"][2], "12,5")
    user.press("Tab")
    user.until_seen("Import 2 recordings")
    user.click("Tick all")
    user.fill(dialog.consent.form, "v3")
    dialog.table.selectRow(1)
    user.look_at("41-import-ready", dialog)
    user.click("Import 2")
    user.until_seen("Imported 2 recordings")
    user.look_at("42-imported", dialog)
    user.click("Close")
    user.until_seen("2 enrolled, 0 excluded, 0 withdrawn")
    with open_recording(study.sessions()[0]) as session:
        assert (session.header.participant, session.end_s()) == ("P07", 40)
    assert study.participant("e00").consent.form == "v3"
    assert user.clipped == {}


def test_correct_a_session_and_undo(open_app, study, shared, appearance):
    with open_recording(shared / "data" / "ecg-subtraction" / "e00.edf") as real:
        ecg = real.read("ecg")
    events = step_events("rest", 0, 180, 5, condition="rest") + step_events(
        "sums", 180, 240, 7, condition="stress"
    )
    audio = signal_of("audio", np.random.default_rng(0).uniform(-0.2, 0.2, 80_000), 8000)
    path = saved_session(study, "P01", ecg, audio, events=events)
    user = open_app(study, appearance=appearance)
    user.click("Review")
    user.click("Correct")
    review = user.window.page
    tools, steps = review.tools, review.side.steps
    user.click(steps.viewport(), steps.visualItemRect(steps.topLevelItem(1)).center())
    user.fill(tools.rating, "70")
    user.press("Return")
    user.fill(tools.start, "2:55")
    user.click("Make it the step")
    lane = review.timeline.lanes["ecg"].plot
    edge, to = (point_at(user, lane, time_s) for time_s in (175, 190))
    user.click(review.timeline.viewport(), edge + QPoint(4, 0))
    assert review.timeline.selection.span == (175, 240)
    user.pause(0.5)  # or the next press would be a double click
    user.drag(review.timeline.viewport(), edge, to)
    user.until(lambda: review.timeline.selection.span == pytest.approx((190, 240), abs=0.5))
    assert tools.start.text().startswith(("3:09", "3:10"))
    user.fill(tools.start, "3:20")
    user.fill(tools.end, "205")
    user.click("Exclude…")
    user.press("e")
    user.until(lambda: review.scoring.scores, 60)
    user.look_at("43-correcting")
    rates = review.timeline.mapFromScene(review.timeline.rates_plot.box.sceneBoundingRect())
    picture = review.timeline.grab(rates.boundingRect()).toImage()
    assert QColor(look().danger).rgb() in np.frombuffer(picture.constBits(), np.uint32)
    user.click("Fix beats")
    user.until(lambda: review.timeline.beats and len(review.timeline.beats.times_s))
    user.pause(0.3)  # until they are painted
    assert review.timeline.beats.plot.height() > review.timeline.height() / 2
    beat_s = review.timeline.beats.times_s[3]
    user.click(review.timeline.viewport(), point_at(user, review.timeline.beats.plot, beat_s))
    user.look_at("44-beats")
    with open_recording(path) as session:
        assert [(s.start_s, s.end_s, s.stress) for s in session.steps()] == [
            (0, 175, 5),
            (175, 240, 70),
        ]
        assert session.gaps("ecg") == [(200, 205)]
        assert not len(beats_between(session, beat_s - 0.2, beat_s + 0.2))
    user.click("Undo")
    user.click("Fix beats")
    user.fill(tools.start, "2")
    user.fill(tools.end, "4")
    user.click("Redact voice")
    user.look_at("45-redact", dialog := user.dialog())
    user.click(user.texts(dialog)["Redact"])
    user.until_seen("Redacted")
    user.look_at("46-redacted")
    with open_recording(path) as session:
        assert len(beats_between(session, beat_s - 0.2, beat_s + 0.2)) == 1
        assert not len(session.read("audio", 2, 4))
    assert user.clipped == {}


def test_withdraw_exclude_and_erase(open_app, study, tmp_path, appearance):
    saved_session(
        study, "P01", signal_of("resp", np.ones(50), 25), permissions=["physiology", "sharing"]
    )
    note_handout(study.folder, "BIDS export", tmp_path / "published", ["P01"])
    set_backup_folder(study, tmp_path / "drive")
    back_up(study)
    user = open_app(study, appearance=appearance)
    user.click("Participant")
    user.look_at("47-participant", user.dialog())
    user.click("Share their data")
    user.click("Exclude them")
    user.click("Save")
    user.until_seen("1 enrolled, 1 excluded, 0 withdrawn")
    assert study.participant("P01").permissions == {"physiology"}
    user.focus(user.window)
    user.click("Report")
    user.look_at("48-report", user.dialog())
    user.click("Close")
    user.focus(user.window)
    user.click("Participant")
    user.dialog()
    user.click("Erase…")
    user.until_seen("published")
    user.look_at("49-erase", dialog := user.dialog())
    assert study.codes() == ["P01"]
    user.click(dialog.erase)
    user.until_seen("has been erased")
    user.look_at("50-erased", dialog)
    user.click("Close")
    user.until_seen("1 enrolled, 0 excluded, 1 withdrawn")
    assert not list(tmp_path.rglob("*P01*"))
    assert user.clipped == {}
