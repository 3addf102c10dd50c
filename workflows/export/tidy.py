"""Tidy CSV tables, with a dictionary of their columns."""

from pathlib import Path

from study.errors import StresslabError
from study.progress import CancelledError, Progress, part_of
from workflows.export import log_tables as log
from workflows.export.answer_tables import ANSWERS, DIAL, answer_rows, dial_rows
from workflows.export.figure_tables import FEATURES, body_feature_rows, figure_rows, figure_tables
from workflows.export.speech_tables import write_speech_tables
from workflows.export.tables import Row, write_csv, write_dictionary, writing_all
from workflows.export.visits import Job, Visit

_LOG_TABLES = (
    (log.SESSIONS, log.session_rows),
    (log.STEPS, log.step_rows),
    (log.RATINGS, log.rating_rows),
    (ANSWERS, answer_rows),
    (DIAL, dial_rows),
    (log.TRIALS, log.trial_rows),
    (log.EVENTS, log.event_rows),
    (log.DEVIATIONS, log.deviation_rows),
    (log.CORRECTIONS, log.correction_rows),
)


def write(job: Job, progress: Progress) -> list[Visit]:
    tables = [*figure_tables(job), *(table for table, _ in _LOG_TABLES), FEATURES]
    write_csv(job.folder, log.PARTICIPANTS, log.people_rows(job.visits))
    with writing_all(job.folder, tables, ".csv") as add:
        for found in figure_rows(job, part_of(progress, 0, 0.4)):
            add(found)
        for _, (found, problem) in job.each(_rows_of, part_of(progress, 0.4, 0.9)):
            add(found)
            job.notes.extend(filter(None, [problem]))
    tables += write_speech_tables(job, job.folder, ".csv", part_of(progress, 0.9, 1))
    write_dictionary(job.folder, [log.PARTICIPANTS, *tables])
    return job.visits


def _rows_of(visit: Visit, _folder: Path, progress: Progress) -> tuple[dict[str, list[Row]], str]:
    with visit.open() as session:
        found = {table.name: log.rows_of(rows, visit, session) for table, rows in _LOG_TABLES}
        try:
            found[FEATURES.name] = body_feature_rows(visit, session, progress)
        except CancelledError:
            raise
        except StresslabError as error:  # such as an ECG with too few samples a second
            return found, f"{visit.path.name} has no features. {error}"
        return found, ""
