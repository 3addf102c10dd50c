"""The files in which a BIDS data set describes itself."""

import json
from collections.abc import Iterable, Mapping
from importlib.metadata import version
from pathlib import Path
from typing import Any

from workflows.export.tables import Column, Row, Table, writing
from workflows.export.visits import Job
from workflows.wording import counted, listed

DERIVATIVES = Path("derivatives", "stresslab")
_BIDS_VERSION = "1.11.1"

_LAYOUT = """\
Each visit is a session, and all its times are seconds from its own start.

- *_events.tsv has the steps, self-reports, onsets of stimuli, pauses and markers.
- *_recording-*_physio.tsv.gz has one signal. Gaps, and stretches that an analyst excluded, are n/a.
  Where a device's clock drifted, SamplingFrequency is the measured rate, and the column time_offset
  gives what remains.
- *_acq-rr_beh.tsv has the intervals between heartbeats, where a device gave them.
- *_acq-trials_beh.tsv has the Stroop and subtraction trials.
- *_acq-answers_beh.tsv has the answers to questions, and *_acq-dial_beh.tsv the dial's movements.
  In a list, | stands between the items, and || for a |.
- derivatives/stresslab/statistics.tsv has a row for each participant, visit and step, with heart
  rate, RMSSD, breathing rate and their change from rest. Beside it are the predicted stress, the
  deviations from the protocol, and the analysts' corrections.

Each table's JSON file describes its columns. An age of 89 stands for 89 or more. In text, \\t, \\n,
\\r and \\\\ stand for a tab, a line feed, a carriage return and a backslash. An apostrophe stands
before anything that a spreadsheet would take for a formula."""


def write_json(path: Path, content: Mapping[str, Any]) -> None:
    path.write_text(json.dumps(content, indent=2, ensure_ascii=False) + "\n", "utf-8", "replace")


def described(columns: Mapping[str, Column]) -> dict[str, Any]:
    return {
        name: {"Description": f"{meaning}."} | ({"Units": unit} if unit else {})
        for name, (meaning, unit) in columns.items()
    }


def write_tsv(base: Path, table: Table, rows: Iterable[Row], **about: object) -> None:
    with writing(Path(f"{base}.tsv"), table) as add:
        add(rows)
    write_json(Path(f"{base}.json"), about | described(table.columns))


def describe_data_set(job: Job) -> None:
    simulated = [f"sub-{v.label}/ses-{v.number:02}" for v in job.visits if v.simulated]
    mark = " (simulated)" if len(simulated) == len(job.visits) else " (partly simulated)"
    name = job.study_name + mark * bool(simulated)
    made_by = [{"Name": "Stresslab", "Version": version("stresslab")}]
    about = {"BIDSVersion": _BIDS_VERSION, "GeneratedBy": made_by}
    raw = {"Name": name, "DatasetType": "raw", **about}
    derived = {"Name": f"{name}: derived tables", "DatasetType": "derivative", **about}
    write_json(job.folder / "dataset_description.json", raw)
    write_json(job.folder / DERIVATIVES / "dataset_description.json", derived)
    (job.folder / "README").write_text(_readme(job, name, simulated), "utf-8", "replace")


def _readme(job: Job, name: str, simulated: list[str]) -> str:
    included, people = job.included, {visit.label for visit in job.visits}
    parts = {
        "voice": included.voice,
        "typed text": included.notes,
        "dates": included.dates,
    }
    left_out = [part for part, is_in in parts.items() if not is_in]
    paragraphs = [
        name,
        f"{counted(len(job.visits), 'session')} of {counted(len(people), 'participant')} in a"
        " study of stress, written by Stresslab.",
        "NOT FOR SHARING: it was made for the lab's own use, and may hold people who did not agree"
        " to sharing." * included.in_house,
        f"SIMULATED, and not a person's data: {', '.join(simulated)}." * bool(simulated),
        _LAYOUT,
        "sourcedata/ has the voice, in a WAV file for each unbroken stretch." * included.voice,
        "derivatives/stresslab/ has measures of the voice. eGeMAPS and ComParE are openSMILE's,"
        " whose licence allows non-commercial research only."
        * (included.voice_features or included.compare_features or included.embeddings),
        f"Left out: {listed(left_out)}." * bool(left_out),
    ]
    return "\n\n".join(filter(None, paragraphs)) + "\n"
