"""Copying an annotation project to its backup, and back."""

import sqlite3
from contextlib import closing, suppress
from pathlib import Path

from study.annotation.project import Project
from study.copying import copy_verified, replacing, set_aside
from study.errors import StresslabError
from study.folder import PROJECT_FILE


def back_up_project(study: Path, backup: Path) -> list[str]:
    """Returns the problems. A backup that holds work which the study lacks is never replaced."""
    if (ours := _work_in(study)) is None:
        known = (study / PROJECT_FILE).exists() or (backup / PROJECT_FILE).exists()
        return [f"{PROJECT_FILE} is missing or damaged; restore it from the backup."] * known
    if (_work_in(backup) or set()) - ours:
        return ["The backup has annotations that the study lacks, and was kept; restore them."]
    _copy_sounds(study, backup)
    _copy_project(study, backup)
    return []


def restore_project(backup: Path, study: Path) -> list[str]:
    """Returns the problems. A project that has all the backup's work is newer, and is kept."""
    if (saved := _work_in(backup)) is None:
        damaged = (backup / PROJECT_FILE).exists()
        return [f"{backup / PROJECT_FILE} is damaged, so it was not restored."] * damaged
    problems = []
    _copy_sounds(backup, study)
    if (ours := _work_in(study)) is None or saved - ours:
        if (study / PROJECT_FILE).exists():
            aside = set_aside(study / PROJECT_FILE)
            problems.append(f"{PROJECT_FILE} differed; the old file is now {aside.name}.")
        _copy_project(backup, study)
    return problems


def _work_in(folder: Path) -> set[str] | None:
    """The id of every turn and entry, which only an erasure deletes. None if it is not whole."""
    if (folder / PROJECT_FILE).exists():
        with suppress(StresslabError), Project(folder).database.reading() as db:
            if db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]:
                rows = db.execute("SELECT id FROM turns UNION ALL SELECT id FROM entries")
                return {token for (token,) in rows}
    return None


def _copy_project(source: Path, target: Path) -> None:
    """By SQLite's own means, since someone may be rating just now."""
    with (
        replacing(target / PROJECT_FILE) as draft,
        Project(source).database.reading() as db,
        closing(sqlite3.connect(draft)) as copy,
    ):
        db.backup(copy)


def _copy_sounds(source: Path, target: Path) -> None:
    """A sound never changes, so one that is there already is left alone."""
    for sound in (source / PROJECT_FILE).parent.glob("audio/*.flac"):
        if not (copy := target / sound.relative_to(source)).exists():
            copy_verified(sound, copy)
