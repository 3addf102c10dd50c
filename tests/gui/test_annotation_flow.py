"""Real dialogues, from their files to merged ratings, in the real window with real playback."""

import shutil

import numpy as np
import pandas as pd
import pytest
import soundfile
import soxr

from study.annotation.project import Project
from tests.gui.annotating import (
    answer_file_dialog,
    begin_rating,
    dialog,
    drag,
    open_annotation,
    place_of,
)
from tests.rigs.sound import RATE_HZ, likeness
from workflows.annotation import practice


def rate_turns(user, screen, tenths_of):
    """Each turn gets the level that `tenths_of` gives for its length, by the keyboard alone."""
    desk = screen.desk
    user.press("space")
    while desk.stage != "finished":
        user.until(lambda: desk.stage == "rating" and desk.position_s > 0.1)
        tenths = tenths_of(round(desk.clip.length_s, 2))
        user.qtbot.keyClick(screen.dial, str(tenths))  # a real key could miss the shortest turn
        user.until(lambda: desk.stage == "tail")
        user.press("Return", str(tenths + 1), "Return")


@pytest.mark.real_time
def test_dialogues_go_through_prepare_assign_rate_merge_and_export(
    open_app, study, shared, sound, tmp_path
):
    (calls := tmp_path / "calls").mkdir()
    for name in ("dev01", "trn02"):
        shutil.copy(shared / f"data/dialogues/{name}.flac", calls)
    user = open_app(study, monitors=1)
    screen = open_annotation(user)
    user.click("Add…")
    answer_file_dialog(user, lambda: user.press("o"), calls)
    assert "dev01: 4 turns" in dialog(user).lines.toPlainText()
    user.press("Return")
    user.focus(user.window)

    # Prepare: keep two short stretches of dev01, and the one turn of trn02.
    canvas, project = screen.page.panel.canvas, Project(study.folder)
    user.click(canvas, place_of(canvas, 6.4))
    user.press("s", "Delete", "Right", "Delete", "Right", "Delete", "Right", "Delete")
    user.click(canvas, place_of(canvas, 5))
    user.press("n")
    user.type("Caller 1")  # with no Enter: leaving the field saves it
    drag(user, canvas, 25, 26.6)
    user.press("1")
    turns = [turn for turn in project.turns() if turn.in_use]
    assert [turn.speaker for turn in turns] == ["Caller 1", "Caller 1", ""]
    assert [t.end_s for t in turns[:2]] == pytest.approx([6.4, 26.6], abs=0.05)
    tenths = {round(turn.length_s, 2): level for turn, level in zip(turns, (1, 4, 6), strict=True)}

    user.click("2  Guidelines")
    user.press("ctrl+a")
    user.type("Rate the <b>voice</b>.")
    user.click("3  Assign")
    for name in ("Ana", "Ben", "Cem"):
        user.type(name)
        user.press("Return")
    user.click("Assign turns")
    user.until_seen("Every turn is assigned")

    screen.page.table.selectRow(2)
    user.click("Make a pack")
    passphrase = dialog(user).passphrase.text()
    answer_file_dialog(user, lambda: user.press("Return"), tmp_path / "for Cem")
    user.until_seen("holds 3 turns")
    user.focus(user.window)

    # Ana follows the practice hum 0.6 s late, then rates. Her speakers play the turns.
    user.click("Annotator mode")
    rating = begin_rating(user, "Ana")
    user.press("space")
    while rating.desk.stage != "tail":
        rating.dial.move_to(practice.true_levels(rating.desk.position_s - 0.6))
        user.pause(0.03)
    user.press("Return")
    user.until_seen("You follow it about 0.6 s later")
    user.look_at("rate-practice-done")
    user.press("Return")
    with sound.listening() as heard:
        rate_turns(user, rating, tenths.get)
        played = heard()
    source, rate_hz = soundfile.read(calls / "dev01.flac")
    speech = source[round(4.4 * rate_hz) : round(6.2 * rate_hz)]
    assert likeness(soxr.resample(speech, rate_hz, RATE_HZ), played) > 0.95
    user.until_seen("That was your last turn")
    user.click("‹ Leave")

    rating = begin_rating(user, "Ben")
    user.click("Skip the practice")
    rate_turns(user, rating, lambda length_s: tenths[length_s] + 1)
    user.click("‹ Leave")
    user.click("‹ Leave annotator mode")

    # Cem has only the pack.
    answer_file_dialog(user, lambda: user.click("Open a pack"), tmp_path / "for Cem.pack")
    user.focus(user.window)
    user.until_seen("Open the pack")
    user.type("not the passphrase")
    user.press("Return")
    user.until_seen("does not open this pack")
    user.look_at("rate-passphrase")
    user.type(passphrase)
    user.press("Return")
    rating = begin_rating(user)
    user.click("Skip the practice")
    rate_turns(user, rating, lambda length_s: tenths[length_s] + 2)
    answer_file_dialog(user, lambda: user.click("Save the file"), tmp_path / "Cem.ratings")
    user.focus(user.window)
    user.until_seen("Send that file")
    user.look_at("rate-finished")
    assert (tmp_path / "Cem.ratings").stat().st_size < 3000

    user.window.open_study(study)
    screen = open_annotation(user)
    user.click("3  Assign")
    for said in ("Cem has done 3 of 3 turns", "nothing new"):
        answer_file_dialog(user, lambda: user.click("Import returned"), tmp_path / "Cem.ratings")
        user.focus(user.window)
        user.until_seen(said)
    user.click("4  Results")
    user.until_seen("9 of 9 ratings done")
    user.click("Export…")
    answer_file_dialog(user, lambda: user.press("Down", "Return"), tmp_path / "out")
    user.until_seen("Exported 3 turns")

    table = pd.read_csv(tmp_path / "out/turns.csv")
    assert table.recording.tolist() == ["dev01", "dev01", "trn02"]
    assert table.raters.tolist() == [3, 3, 3]
    assert table.score.tolist() == pytest.approx([30, 60, 80], abs=3)
    overall = pd.read_csv(tmp_path / "out/scores.csv").groupby("rater").overall.apply(list)
    assert overall.to_dict() == {"Ana": [20, 50, 70], "Ben": [30, 60, 80], "Cem": [40, 70, 90]}
    merged = pd.read_csv(tmp_path / "out/merged.csv").groupby(["recording", "turn"])
    assert merged.plain_mean.first().tolist() == [50, 50, 50]
    assert merged.plain_mean.last().tolist() == [20, 50, 70]
    assert merged.size().tolist() == [np.ceil(round(t.length_s * 25, 6)) for t in turns]
    raters = pd.read_csv(tmp_path / "out/raters.csv", index_col="rater")
    assert raters.practice_lag_s["Ana"] == pytest.approx(0.6, abs=0.08)
    assert raters.bias["Ana"] < -10 < 10 < raters.bias["Cem"]
    assert project.plan().brief.guidelines == "Rate the <b>voice</b>."
    assert not user.clipped
