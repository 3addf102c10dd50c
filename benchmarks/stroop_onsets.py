"""Scheduled against logged onsets of the Stroop's words, while body and voice are scored.

python packaging/run.py benchmark stroop_onsets
"""

import random

import numpy as np
from PySide6.QtCore import QTimer

from benchmarks._desk import running_session, study_at_a_desk, until
from study.session.reader import Session
from tests.protocol.bench import protocol_of
from tests.sessions import consenting

STEPS = (
    'kind="timed", seconds=60, baseline="silent", starts_at_once=true',
    'kind="timed", seconds=15, baseline="speaking", microphone=true, starts_at_once=true',
    'kind="stroop", seconds=180, practice_trials=0, starts_at_once=true',
)


def main(study):
    from workflows.conduct import Sitting

    sitting = Sitting(consenting(), protocol_of(*STEPS), ["simulated:voice", "simulated"])
    with running_session(study, sitting) as running:
        engine, chance = running.engine, random.Random(0)

        def act():
            if engine.prompt.expected:
                running.command("right")
            elif getattr(engine.prompt.display, "continues", False):
                running.participant_view.answered.emit(None)
            timer.start(chance.randrange(500, 900))

        (timer := QTimer(singleShot=True)).timeout.connect(act)
        timer.start()
        running.command("next")
        until(lambda: engine.prompt.mood == "debrief")
        timer.stop()
    with Session(running.recording.path) as session:
        trials = [event.details for event in session.events() if event.kind == "stroop_trial"]
        scores = [s for s in session.scores() if s.time_s > trials[0]["onset_s"] and s.stress]
    late_ms = [1000 * (t["onset_s"] - t["scheduled_s"]) for t in trials if t["scheduled_s"]]
    print(
        f"{len(late_ms)} words, beside {len(scores)} scores. Logged less scheduled onset, in ms:"
        f" mean {np.mean(late_ms):.2f}, standard deviation {np.std(late_ms):.2f},"
        f" from {min(late_ms):.2f} to {max(late_ms):.2f}."
    )


with study_at_a_desk() as study:
    main(study)
