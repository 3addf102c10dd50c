"""A replayed Empatica E4 in the console and in review."""

import io

import numpy as np
import pandas as pd
import pytest

from study.session.reader import Session
from tests.gui.test_new_steps import begin
from tests.gui.user import PHOTOGRAPHING


@pytest.mark.parametrize("appearance", ["light", "dark"] if PHOTOGRAPHING else ["light"])
def test_it_scores_live_as_the_command_scores_its_file(
    open_app, study, shared, stresslab, appearance
):
    file = shared / "data/wrist-self-reports/S12.zip"
    offline = stresslab("score", file, "--baseline", "0:120").stdout
    rest = 'kind="timed", seconds=120, baseline="silent", starts_at_once=true'
    task = 'kind="timed", seconds=380, starts_at_once=true'
    user = begin(open_app, study, rest, task, sensor=f"replay:{file}", appearance=appearance)
    user.wait(495)
    console = user.running.console
    user.until_seen("Likely")
    assert user.sees("Wrist: Learned from rest against mild laboratory stress in 69 people")
    verdicts = {name: verdict.summary for name, verdict in console.signals.verdicts().items()}
    assert verdicts.pop("eda").endswith(" µS")
    assert verdicts == {"bvp": "Clear pulse", "temp": "34.0 °C", "acc": "Still"}
    assert 60 < float(console.signals.lanes["bvp"].rate.text()) < 80
    user.look_at("wrist-console")
    user.wait(6)
    with Session(user.finish()) as session:
        live = {s.time_s: s.stress for s in session.scores() if s.stress is not None}
    expected = pd.read_csv(io.StringIO(offline)).set_index("time_s").stress.dropna()
    assert live == expected.loc[:500].to_dict()
    assert len(live) > 70

    timeline = user.window.page.timeline
    assert list(timeline.lanes) == ["acc", "bvp", "eda", "temp"]
    timeline.zoom_to(400, 490)
    user.until(lambda: len(timeline.responses.peaks.data) > 5)
    user.look_at("wrist-review")
    timeline.zoom_to(470, 482)
    user.click("Correct")
    user.click("Fix beats")
    user.until(lambda: (beats := user.window.page.timeline.beats) and len(beats.times_s) > 8)
    assert np.diff(user.window.page.timeline.beats.times_s).min() > 0.6
    user.look_at("wrist-beats")
    assert not user.clipped
