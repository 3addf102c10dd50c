import math
from functools import partial

import numpy as np
import pytest

from study.session.corrected import CorrectedSession
from tests.teams import EPOCH_S, watching
from workflows.field.demo import BASELINE_S, demo_players
from workflows.field.standing import standing_of
from workflows.score import score_recording

LENGTH_S = 170
_WHOLE_BACKLOG_S = 200  # the clock runs far ahead of the scorers; benchmarks/field.py times them


def is_scored_until(phone, time_s):
    return any(score.time_s >= time_s for score in phone.wearer.monitor.session.scores())


@pytest.mark.alone
def test_eleven_real_wearers_are_scored_live_as_they_are_offline(study, shared):
    players = demo_players(shared / "data")
    with watching(study) as team:
        phones = team.add(*(f"W{n:02}" for n in range(len(players))), baseline_s=BASELINE_S)
        parcels = []
        for phone, player in zip(phones, players, strict=True):
            for number, parcel in enumerate(player.parcels(EPOCH_S + 0.5)):
                if parcel.due_s > LENGTH_S:
                    break
                # A fifth of them come up to 40 s late, and so out of turn.
                late_s = 13 * (number % 4) * (number % 5 == 3)
                parcels.append(
                    (5 * math.ceil((parcel.due_s + late_s) / 5) + 1, number, phone, parcel)
                )
        for time_s, number, phone, parcel in sorted(parcels, key=lambda p: p[0]):
            team.go_to(time_s)
            assert phone.put(number, parcel.kind, parcel.body, query=parcel.query)[0] == 201
            if time_s == LENGTH_S - 4 and phone is phones[-1] and parcel.kind == "samples":
                team.until(partial(is_scored_until, phone, 165), _WHOLE_BACKLOG_S)
                cyclist = standing_of(phones[-1].wearer)
    assert cyclist.about == "From the voice alone" and cyclist.heart_rate_bpm
    for phone, player in zip(phones, players, strict=True):
        with CorrectedSession(phone.path) as session:
            live = sorted(session.scores(), key=lambda score: score.time_s)
            assert live == list(score_recording(session))
            assert session.origins() == {"replayed"}
            assert any("voice" in score.modalities for score in live)
            assert any("body" in score.modalities for score in live) or phone is phones[-1]
            sent = player.sensor._recording
            for name in session.streams().keys() - {"audio"}:
                stored = session.read(name)
                original = sent.read(name, player.from_s, player.from_s + LENGTH_S)
                np.testing.assert_allclose(stored.values, original.values)
                shifted_s = original.times_s - player.from_s + 0.5
                np.testing.assert_allclose(stored.times_s, shifted_s, atol=2e-3)
