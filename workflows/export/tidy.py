"""Tidy CSV tables, with a dictionary of their columns."""

from pathlib import Path

from study.errors import StresslabError
from workflows.export import log_tables as log
from workflows.export.figure_tables import (
    FEATURES,
    FIGURE_TABLES,
    body_feature_rows,
    figure_rows,
    voice_feature_rows,
    voice_features_table,
)
from workflows.export.tables import Row, write_csv, write_dictionary, writing_all
from workflows.export.visits import Job, Visit
from workflows.progress import CancelledError, Progress, part_of

_LOG_TABLES = (
    (log.SESSIONS, log.session_rows),
    (log.STEPS, log.step_rows),
    (log.RATINGS, log.rating_rows),
    (log.TRIALS, log.trial_rows),
    (log.EVENTS, log.event_rows),
    (log.DEVIATIONS, log.deviation_rows),
    (log.CORRECTIONS, log.correction_rows),
)


def write(job: Job, progress: Progress) -> list[Visit]:
    tables = [*FIGURE_TABLES, *(table for table, _ in _LOG_TABLES), FEATURES]
    tables += [voice_features_table()] if job.included.voice_features else []
    write_csv(job.folder, log.PARTICIPANTS, log.people_rows(job.visits))
    write_dictionary(job.folder, [log.PARTICIPANTS, *tables])
    with writing_all(job.folder, tables, ".csv") as add:
        for found in figure_rows(job, part_of(progress, 0, 0.4)):
            add(found)
        for _, (found, problem) in job.each(_rows_of, part_of(progress, 0.4, 1)):
            add(found)
            job.notes.extend(filter(None, [problem]))
    return job.visits


def _rows_of(visit: Visit, _folder: Path, progress: Progress) -> tuple[dict[str, list[Row]], str]:
    with visit.open() as session:
        found = {table.name: log.rows_of(rows, visit, session) for table, rows in _LOG_TABLES}
        if voiced := voice_feature_rows(visit, session, part_of(progress, 0, 0.2)):
            found["voice_features"] = voiced
        try:
            found[FEATURES.name] = body_feature_rows(visit, session, part_of(progress, 0.2, 1))
        except CancelledError:
            raise
        except StresslabError as error:  # such as an ECG with too few samples a second
            return found, f"{visit.path.name} has no features. {error}"
        return found, ""
