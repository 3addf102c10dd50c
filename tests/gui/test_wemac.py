"""`wemac` in real windows and real time, on generated clips, in Spanish.

STRESSLAB_CLIPS=14 runs all of it instead of its first clip alone.
"""

import os
import re

import numpy as np
import pytest

from gui.participant.answering import CONFIRM_BOX
from protocol.definition import SHIPPED
from protocol.prompts import Choice, Media, Typing
from study.folder import Setup
from study.session.reader import Session
from tests.clips import BRIGHTER_PER_S, TONE_HZ, wemac_clips
from tests.rigs.sound import RATE_HZ

CLIPS = int(os.environ.get("STRESSLAB_CLIPS", "1"))


def brief_copy():
    """The waits are shortened, the film gets a dial, and unless all is run, the rest is cut."""
    text = (SHIPPED / "wemac.toml").read_text("utf-8")
    text = re.sub(r"(?m)^seconds = \d+$", "seconds = 0.5", text)
    text = text.replace('kind = "spoken"\nname = "f', 'kind = "spoken"\nseconds = 0.5\nname = "f')
    text = text.replace('kind = "spoken"\nname = "r', 'kind = "spoken"\nseconds = 0.5\nname = "r')
    text = text.replace('name = "film"', 'name = "film"\ndial = true')
    if CLIPS < 14:
        text = re.sub(r'(?m)^ +\{ name = "clip(?!01).*\n', "", text)
        text = re.sub(r'(?s)kind = "choice"\nname = "gender".*?(?=kind = "text")', "", text)
        text = re.sub(r"(?s)# The paper has no.*?(?=# The paper.s first)", "", text)
    return text


def watch(user, seen):
    """Rates the film, pauses it, and notes how far the picture is from its time."""
    view, run = user.running.participant_view, user.engine.run
    user.until(lambda: run.running)
    step, paused = run.running, False
    while run.running is step:
        if (image := view.stage.player.image) and not user.engine.paused_by:
            shown_s = image.pixelColor(5, 5).red() / BRIGHTER_PER_S
            seen.append(shown_s - (run.now_s() - run.started_s))
        if view.stage.dial and not paused and run.now_s() - run.started_s > 0.5:
            user.press("7")
            user.look_at("wemac-film", participant=True)
            user.press("F6", "F6")
            paused = True
        user.pause(0.05)


@pytest.mark.alone
@pytest.mark.timeout(900)
def test_wemac_from_the_missing_clips_to_the_review(open_app, study, sound):
    study.protocols_folder.mkdir()
    (study.protocols_folder / "wemac.toml").write_text(brief_copy(), "utf-8")
    study.settings.setup = Setup(
        protocol="wemac", sensors=["simulated:vest"], microphone="simulated:voice", language="es"
    )
    user = open_app(study, real_time=True)
    user.click("New session")
    user.type("P01")
    user.press("Return")
    user.until_seen("neutral1")
    user.look_at("wemac-missing-clips")
    assert not study.sessions()
    wemac_clips(study, 3, 1)
    user.press("Return")
    user.until(lambda: user.running and user.sees("test-written"), 30)
    user.press("F5")
    offsets_s = []
    with sound.listening() as heard:
        while user.engine.step:
            prompt, display = user.engine.prompt, user.display
            if isinstance(display, Media):
                watch(user, offsets_s)
            elif isinstance(display, Typing):
                user.until(user.running.participant_view.typing.hasFocus)
                user.type("=1+1, nada")
                user.press("Return")
            elif isinstance(display, Choice) and display.name == "emotion":
                user.click_box(user.running.participant_view.rating.boxes[8])
                user.look_at("wemac-emotion", participant=True)
                user.click_box(CONFIRM_BOX)
            elif isinstance(display, Choice):
                user.pause(0.42)
                user.press("Delete") if display.name == "liking" else user.press(
                    "Right", "Right", "space"
                )
            elif prompt.takes_participant_keys:
                user.press("space")
            elif prompt.actions:
                user.press("F5")
            else:
                user.pause()
        played = heard()
    with Session(user.finish()) as session:
        events, steps = session.events(), {step.name: step for step in session.steps()}
    onsets = {e.details["file"]: e.time_s for e in events if e.kind == "stimulus_onset"}
    answers = {e.details["question"]: e.details for e in events if e.kind == "answer"}
    assert len(onsets) == 2 * CLIPS
    assert onsets["clip1"] == steps["clip01_film"].start_s
    assert np.sum(np.diff(steps["clip01_film"].stretches(0))) == pytest.approx(3, abs=0.1)
    assert abs(np.median(offsets_s)) < 0.2
    assert np.abs(np.fft.rfft(played)).argmax() * RATE_HZ / len(played) == pytest.approx(
        TONE_HZ, abs=3
    )
    expected = {"fears": "=1+1, nada", "valence": 2, "liking": None, "emotion": "Fear", "dial": 70}
    assert {name: answers[name]["value"] for name in expected} == expected
    assert "Miedo" in answers["emotion"]["wording"]
    assert user.clipped == {}
