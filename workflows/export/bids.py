"""A BIDS data set, which `study.formats.bids` reads back."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from study.formats.bids_layout import VISIT_NOTES, SessionFacts
from study.formats.source import AUDIO
from study.progress import Progress, nth_part, part_of
from study.session.corrected import CorrectedSession
from workflows.export import log_tables as log
from workflows.export.answer_tables import ANSWERS, DIAL, answer_rows, dial_rows
from workflows.export.bids_sidecars import (
    DERIVATIVES,
    describe_data_set,
    described,
    write_json,
    write_tsv,
)
from workflows.export.bids_signals import SignalWriter
from workflows.export.figure_tables import figure_rows, figure_tables
from workflows.export.speech_tables import write_speech_tables
from workflows.export.tables import Column, Row, Table, writing_all
from workflows.export.visits import Job, Visit, plain_labels

_SUBJECT = {"participant_id": Column("The participant’s code, in letters and digits alone")}
_PARTICIPANTS = Table("participants", "", _SUBJECT | log.PARTICIPANTS.columns)
_SESSIONS = Table(
    "sessions",
    "",
    {"session_id": Column("Which of their visits"), "acq_time": log.STARTED_AT["started_at"]}
    | log.SESSIONS.without("participant", "visit", "started_at"),
)
_BEHAVIOUR = (log.TRIALS, log.trial_rows), (ANSWERS, answer_rows), (DIAL, dial_rows)
_EVENTS = Table(
    "events",
    "",
    {
        "onset": log.TIME["time_s"],
        "duration": Column("How long it lasted", "s"),
        "trial_type": Column(
            "A step’s name; rating; recording, for the whole session; or the kind of event"
        ),
    }
    | log.EVENTS.without(*log.WHO, "time_s")
    | {"event": Column(f"{log.EVENTS.columns['event'].meaning}, step, rating, recording")}
    | {"end_s": Column("When a step or a pause ended; missing if it was cut off", "s")}
    | log.STEP_FACTS
    | {"outcome": Column("How a step or the session ended, or why a step never began")}
    | log.RATINGS.without(*log.WHO, *log.WHICH_STEP, "time_s"),
)
_ALWAYS = "onset", "duration", "trial_type", "event"


def write(job: Job, progress: Progress) -> list[Visit]:
    (derived := job.folder / DERIVATIVES).mkdir(parents=True)
    describe_data_set(job)
    write_tsv(job.folder / "participants", _PARTICIPANTS, log.people_rows(job.visits))
    tables = [*figure_tables(job), log.DEVIATIONS, log.CORRECTIONS]
    sessions = defaultdict[str, list[Row]](list)
    with writing_all(derived, tables, ".tsv") as add:
        for found in figure_rows(job, part_of(progress, 0, 0.4)):
            add(found)
        for visit, (row, found) in job.each(_write_visit, part_of(progress, 0.4, 0.9)):
            add(found)
            names = {"session_id": f"ses-{visit.number:02}", "acq_time": visit.started_at}
            sessions[f"sub-{visit.label}"].append({**row, **names})
    for table in tables + write_speech_tables(job, derived, ".tsv", part_of(progress, 0.9, 1)):
        about = {"Description": table.about} | described(table.columns)
        write_json(derived / f"{table.name}.json", about)
    hidden = [*VISIT_NOTES * (not job.included.notes), *["acq_time"] * (not job.included.dates)]
    table = Table("sessions", "", _SESSIONS.without(*hidden))
    for subject, rows in sessions.items():
        write_tsv(job.folder / subject / f"{subject}_sessions", table, rows)
    return job.visits


def _write_visit(visit: Visit, root: Path, progress: Progress) -> tuple[Row, dict[str, list[Row]]]:
    with visit.open() as session:
        header, place = session.header, Path(f"sub-{visit.label}", f"ses-{visit.number:02}")
        task = _task(session)
        name = f"{'_'.join(place.parts)}_task-{task['TaskName']}"
        (stem := root / place / "beh" / name).parent.mkdir(parents=True)
        streams, files = visit.streams(session), list[str]()
        taken = [table.name for table, _ in _BEHAVIOUR]
        labels = plain_labels([*taken, *(label for label, _ in streams.values())])[len(taken) :]
        for done, (stored, outside) in enumerate(streams.items()):
            writer = SignalWriter(session, stored, outside, labels[done])
            within = nth_part(progress, done, len(labels) + 1)
            if outside[1].channel == AUDIO:
                files += writer.write_sounds(root / "sourcedata" / place / name, within)
            else:
                files += writer.write_table(stem, task, within)
        for table, rows_in in _BEHAVIOUR:
            if rows := list(rows_in(visit, session)):
                own = Table(table.name, "", table.without(*log.WHO))
                write_tsv(Path(f"{stem}_acq-{table.name}_beh"), own, rows, **task)
        facts = SessionFacts(
            fingerprint=session.fingerprint,
            protocol_name=header.protocol_name,
            rehearsal=header.rehearsal,
            keyed_stroop=header.keyed_stroop,
            language=header.language,
            position=header.position,
            files=files,
        )
        events = sorted(_event_rows(visit, session), key=lambda row: row["onset"])
        used = {column for row in events for column, value in row.items() if value is not None}
        table = Table("events", "", _EVENTS.without(*set(_EVENTS.columns) - used))
        ours = {"Stresslab": facts.model_dump(by_alias=True)}
        write_tsv(Path(f"{stem}_events"), table, events, **task, **ours)
        found = {
            log.DEVIATIONS.name: log.rows_of(log.deviation_rows, visit, session),
            log.CORRECTIONS.name: log.rows_of(log.correction_rows, visit, session),
        }
        return log.rows_of(log.session_rows, visit, session)[0], found


def _task(session: CorrectedSession) -> dict[str, Any]:
    header, titles = session.header, dict.fromkeys(s.title or s.name for s in session.steps())
    task: dict[str, Any] = {
        "TaskName": plain_labels([header.protocol_name or "recording"])[0],
        "TaskDescription": "; ".join(titles) or "A recording with no steps",
    }
    if session.guided and not header.imported_as:
        shown_by = {"SoftwareName": "Stresslab", "SoftwareVersion": header.app_version}
        task["StimulusPresentation"] = shown_by
    return task


def _event_rows(visit: Visit, session: CorrectedSession) -> Iterator[Row]:
    def row_for(facts: Row, event: str, onset_s: float, end_s: float | None) -> Row:
        length_s = max(0, (session.end_s() if end_s is None else end_s) - onset_s)
        kind = facts["step"] if event == "step" else event
        return {
            **facts,
            **dict(zip(_ALWAYS, (onset_s, round(length_s, 6), kind, event), strict=True)),
        }

    yield row_for({}, "recording", 0.0, None)
    for row in log.step_rows(visit, session):
        yield row_for(row, "step", row["start_s"], row["end_s"])
    for row in log.rating_rows(visit, session):
        yield row_for(row, "rating", row["time_s"], row["time_s"])
    for row in log.event_rows(visit, session):
        yield row_for(row, row["event"], row["time_s"], row.get("end_s", row["time_s"]))
