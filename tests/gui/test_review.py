import numpy as np
import pytest
import soxr
from PySide6.QtCore import QPoint, QRect

from study.session.reader import Session
from tests.rigs.sound import RATE_HZ, likeness
from workflows.conduct import Sitting, find_protocol
from workflows.rehearse import rehearse


@pytest.fixture
def reviewing(open_app, study):
    sitting = Sitting(None, find_protocol(study, "short"), ["simulated"], seed=1, real_time=False)
    path = rehearse(study, sitting, 10_000, lambda _: None)
    user = open_app(study)
    user.click("Review")
    user.until_seen("Show all")
    user.until(lambda: not user.window.page.timeline.loader.isActive())
    with Session(path) as session:
        yield user, session


def test_everything_is_on_one_timeline_that_zooms_with_the_wheel(reviewing):
    user, session = reviewing
    timeline = user.window.page.timeline
    user.pause(0.2)
    assert set(timeline.lanes) == {"ecg", "resp", "acc", "gyro", "mag", "quat", "audio"}
    rated = [step.stress for step in session.steps() if step.stress is not None]
    assert timeline.stress.reports.getData()[1].tolist() == rated
    assert len(timeline.stress.curve.getData()[0]) == len(session.scores())
    assert timeline.visible() == pytest.approx((0, session.end_s()))
    times = QRect(0, timeline.height() - 22, timeline.width(), 22)
    whole = timeline.grab(times).toImage()
    middle = timeline.mapToGlobal(QPoint(600, 250))
    for _ in range(4):
        user.desk.click(*middle.toTuple(), button=4)
    user.until(lambda: np.ptp(timeline.visible()) < session.end_s() / 2)
    assert timeline.grab(times).toImage() != whole
    user.click("Show all")
    assert timeline.visible() == pytest.approx((0, session.end_s()))


def test_playback_gives_the_stored_audio_from_the_chosen_step(reviewing, sound):
    user, session = reviewing
    review, step = user.window.page, session.steps()[-1]
    last_row = review.side.steps.visualItemRect(
        review.side.steps.topLevelItem(len(session.steps()) - 1)
    )
    user.click(review.side.steps.viewport(), last_row.center())
    with sound.listening() as heard:
        user.press("space")
        user.until(lambda: review.playback.playhead_s > step.start_s + 2.5)
        user.press("space")
        played = heard()
    stored = soxr.resample(
        session.read("audio", step.start_s + 0.3, step.start_s + 2).values, 16_000, RATE_HZ
    )
    assert likeness(stored, played) > 0.95
