"""The annotation screens and commands, on a small project and on large ones."""

import os
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import soundfile
from PySide6.QtCore import QSize
from PySide6.QtWidgets import QApplication

from gui.annotation.screen import AnnotationScreen
from gui.annotator.flow import AnnotatorFlow
from gui.look.theme import apply_look
from processing import speech
from study.annotation.project import Project
from study.folder import Study
from tests.annotating import annotator, rate_like_people, staff, take_in
from workflows.annotation.cutting import new_turn

ROOT = Path(__file__).resolve().parents[1]
DIALOGUES = sorted(ROOT.parent.glob("shared/data/dialogues/*.flac"))
SIZE = 1366, 768


def recording(path, minutes):
    """The real dialogues, over and over."""
    with soundfile.SoundFile(path, "w", 16_000, 1) as file:
        for index in range(2 * minutes):
            file.write(soundfile.read(DIALOGUES[index % len(DIALOGUES)])[0][:480_000])
    return path


def study_with(folder, sound, turn_count):
    """Turns of 4 s, which overlap if they must. Each is rated three times, and awaits a fourth."""
    study = Study.open_or_create(folder)
    take_in(project := Project(study.folder), sound)
    (track,) = project.tracks()
    starts_s = np.linspace(0, track.length_s - 4, turn_count).tolist()
    project.save(retired_turns=project.turns(), turns=[new_turn(track, s, s + 4) for s in starts_s])
    staff(project, *(f"Rater {number}" for number in range(10)))
    rate_like_people(project)
    project.change_plan(ratings_per_turn=4)
    for person in project.annotators():
        project.save(annotators=[replace(person, active=False)])
    staff(project, "Newcomer")
    return study


def seconds_of(app, action, until=lambda: True):
    """In all, and the longest that the window was held."""
    started = time.perf_counter()
    action()
    app.processEvents()
    longest_s = time.perf_counter() - started
    while not until():
        before = time.perf_counter()
        time.sleep(0.002)
        app.processEvents()
        longest_s = max(longest_s, time.perf_counter() - before)
    return time.perf_counter() - started, longest_s


def shown(widget):
    widget.resize(*SIZE)
    widget.show()
    return widget


def window_times(app, study):
    made, times = [], {}
    times["Open Prepare"] = seconds_of(app, lambda: made.append(shown(AnnotationScreen(study))))[0]
    screen = made[0]
    panel = screen.page.panel
    canvas, length_s = panel.canvas, panel.editor.track.length_s
    for name, width_s in (
        ("Scroll a frame, 30 s in view", 30),
        ("Scroll a frame, half in view", length_s / 2),
    ):
        starts_s = np.linspace(0, length_s - width_s, 60)
        frames = [seconds_of(app, partial(canvas.look_at, s, width_s))[0] for s in starts_s]
        times[name] = np.median(frames)
    times["Edit a turn, saved"] = np.median(
        [seconds_of(app, panel._drop.click)[0] for _ in range(6)]
    )
    times["Open Assign"] = seconds_of(
        app, partial(screen._open, "3  Assign"), lambda: screen.page.table.items
    )[0]
    times["Open Results"] = seconds_of(
        app, partial(screen._open, "4  Results"), lambda: screen.page.turns.table.items
    )[0]
    times["Its figures follow after"], times["Longest hold meanwhile"] = seconds_of(
        app, list, lambda: screen.page.results
    )
    bar = screen.page.turns.table.verticalScrollBar()
    places = np.linspace(0, bar.maximum(), 30).astype(int).tolist()
    times["Scroll Results a frame"] = np.median(
        [seconds_of(app, partial(bar.setValue, p))[0] for p in places]
    )
    screen.close()

    flow = shown(AnnotatorFlow(study.folder))
    newcomer = annotator(Project(study.folder), "Newcomer")
    times["From a name to rating"] = seconds_of(app, partial(flow.door._enter, newcomer))[0]
    flow._show(rating := flow.rating)
    rating.desk.skip_practice()
    rating.at_once.setChecked(False)
    flag = partial(rating._do, rating.desk.flag, "Other problem")
    times["To the next turn, saved"] = np.median([seconds_of(app, flag)[0] for _ in range(6)])
    flow.close()
    return times


def command_s(*arguments):
    started = time.perf_counter()
    subprocess.run([sys.executable, ROOT / "main.py", *arguments], check=True, capture_output=True)
    return time.perf_counter() - started


def command_times(study, sound):
    return {
        "`turns`": command_s("turns", sound),
        "`ratings import`, the sound": command_s("ratings", "import", f"{study.folder}-new", sound),
        "`ratings agreement`": command_s("ratings", "agreement", study.folder),
        "`ratings merge`": command_s("ratings", "merge", study.folder),
        "`ratings export`": command_s("ratings", "export", study.folder, f"{study.folder}-out"),
    }


def silero_s(sound, hops_a_call):
    """The detector alone, on one core as its makers run it: hop by hop, or in their block mode."""
    started = time.perf_counter()
    samples = soundfile.read(sound, dtype="float32", always_2d=True)[0]
    hops, memory = speech.hop_windows().of(samples)[:, 0], speech.NO_MEMORY
    for first in range(0, len(hops), hops_a_call):
        _, memory = speech.chances_in(hops[first : first + hops_a_call], memory)
    return time.perf_counter() - started


def main():
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    app = QApplication([])
    apply_look("light", QSize(*SIZE))
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        short, long = recording(folder / "short.flac", 4), recording(folder / "long.flac", 120)
        cases = {
            "4 min, 50 turns": (short, 50),
            "2 h, 500 turns": (long, 500),
            "2 h, 5,000 turns": (long, 5000),
        }
        window_times(app, study_with(folder / "first", short, 20))  # Qt's first-time costs
        columns = []
        for index, (sound, count) in enumerate(cases.values()):
            study = study_with(folder / str(index), sound, count)
            columns.append(window_times(app, study) | command_times(study, sound))
        for name, hops_a_call in (("hop by hop", 1), ("in blocks", 512)):
            ratio = silero_s(long, hops_a_call) / columns[-1]["`turns`"]
            print(f"On two hours, `turns` is {ratio:.1f} times as fast as Silero's network {name}.")
    print(f"\n| Milliseconds | {' | '.join(cases)} |\n{'|---' * (len(cases) + 1)}|")
    for step in columns[0]:
        print(f"| {step} | {' | '.join(f'{1000 * times[step]:,.0f}' for times in columns)} |")


if __name__ == "__main__":
    main()
