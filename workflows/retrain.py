"""Remaking the shipped models: `python -m workflows.retrain DATA_FOLDER`."""

import csv
import itertools
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from processing.baselines import WINDOW_S, Rest
from processing.body_scoring import measure_baseline, score_times
from processing.heart import measure_heart
from processing.heart_features import FEATURES, changes_from_baseline
from processing.heart_model import SHIPPED_MODEL, Card, HeartModel
from processing.heart_training import Example, balanced_accuracy, fit, held_out_scores
from processing.learning.model import SHIPPED_VOICE_MODEL, SHIPPED_WRIST_MODEL
from study.copying import fingerprint
from study.documents import write_document
from study.errors import StresslabError
from study.formats import open_recording
from study.recording import Recording
from workflows.models import describe_model
from workflows.training.shipped_voice import train_voice_model
from workflows.training.shipped_wrist import train_wrist_model

CREDITS = {
    "ecg-subtraction": "EEGMAT: Zyma et al. 2019, Open Data Commons Attribution licence",
    "rr-maths-exercise": "GUDB: Howell and Porr 2018, CC BY 3.0",
}


@dataclass(frozen=True)
class LabelledPerson:
    name: str
    recording: Recording
    windows: list[tuple[float, bool]]  # when each ends, and whether it is stress


def labelled_people(data: Path, share: float = 0.9) -> Iterator[LabelledPerson]:
    """The windows that have this share inside one phase and outside the first minute's baseline."""
    for folder in (data / name for name in CREDITS):
        if not (folder / "labels.csv").is_file():
            raise StresslabError(f"{folder} has no labels.csv; give the folder with the data sets.")
        rows = csv.DictReader((folder / "labels.csv").read_text("utf-8").splitlines())
        for file, phases in itertools.groupby(rows, lambda row: row["file"]):
            with open_recording(folder / file) as recording:
                windows = [
                    (end_s, phase["stress"] == "1")
                    for phase in phases
                    for end_s in score_times(0, recording.end_s())
                    if phase["stress"] and _overlap_s(phase, end_s) >= share * WINDOW_S
                ]
                yield LabelledPerson(Path(file).stem, recording, windows)


def examples_of(person: LabelledPerson) -> list[Example]:
    baseline = measure_baseline(person.recording, Rest(((0.0, WINDOW_S),)))
    examples = []
    for end_s, stressed in person.windows:
        window = measure_heart(person.recording, end_s - WINDOW_S, end_s)
        changes = None
        if baseline and not window.problem:
            values = changes_from_baseline(FEATURES, window.intervals, baseline)
            changes = dict(zip(FEATURES, values, strict=True))
        examples.append(Example(person.name, stressed, changes))
    return examples


def train_heart_model(data: Path) -> HeartModel:
    people, examples = [], []
    for person in labelled_people(data):
        people.append(person)
        examples += examples_of(person)
    by_person = balanced_accuracy(examples, held_out_scores(examples))
    card = Card(
        learned_from="rest against mental arithmetic",
        people=len(by_person),
        balanced_accuracy=round(float(by_person.mean()), 3),
        credits=list(CREDITS.values()),
        fingerprints=sorted(fingerprint([person.recording.path]) for person in people),
    )
    return HeartModel(card=card, weights=fit(examples))


def _overlap_s(phase: dict[str, str], end_s: float) -> float:
    start_s = max(end_s - WINDOW_S, float(phase["start_s"]), WINDOW_S)
    return min(end_s, float(phase["end_s"])) - start_s


if __name__ == "__main__":
    try:
        heart = train_heart_model(data := Path(sys.argv[1]))
        voice = train_voice_model(data / "voice-arousal")
        wrist = train_wrist_model(data)
    except StresslabError as error:
        sys.exit(str(error))
    write_document(SHIPPED_MODEL, heart)
    write_document(SHIPPED_VOICE_MODEL, voice)
    write_document(SHIPPED_WRIST_MODEL, wrist)
    print(describe_model(None))
