"""Sending turns to an annotator elsewhere, rating them there, and taking the ratings back."""

import secrets
from collections.abc import Iterator
from pathlib import Path

from study.annotation.database import Database
from study.annotation.entries import ENTRY_TABLES, EntryLog
from study.annotation.pack import Contents, Pack, local_ratings_folder, read_ratings, write_pack
from study.annotation.project import Project
from study.annotation.records import Annotator
from study.annotation.sealed import Sealed
from study.annotation.track_files import Clip
from study.errors import StresslabError
from study.progress import Progress, unwatched, watched
from workflows.annotation.worklist import Worklist, clip_of
from workflows.wording import counted

_SHORTEST_PASSPHRASE = 12
_LETTERS = "abcdefghjkmnpqrstuvwxyz23456789"  # none that look alike


def new_passphrase() -> str:
    return "-".join("".join(secrets.choice(_LETTERS) for _ in range(4)) for _ in range(4))


def check_passphrase(passphrase: str) -> None:
    if len(passphrase.strip()) < _SHORTEST_PASSPHRASE:
        raise StresslabError(f"A passphrase needs at least {_SHORTEST_PASSPHRASE} characters.")


def make_pack(
    project: Project,
    annotator: Annotator,
    path: Path,
    passphrase: str,
    progress: Progress = unwatched,
) -> int:
    """Of all that they have yet to rate. Returns how many turns it holds."""
    check_passphrase(passphrase)
    if not (jobs := [job for job in project.audible_jobs(annotator.id) if not job.done]):
        raise StresslabError(f"{annotator.name} has nothing left to rate; assign turns first.")
    contents = Contents(
        annotator_id=annotator.id,
        annotator_name=annotator.name,
        practised=bool(project.log.standing(annotator.practice_job)),
        brief=project.plan().brief,
        jobs=[job.id for job in jobs],
    )

    def clips() -> Iterator[Clip]:
        for job in watched(jobs, progress):
            yield clip_of(project, job.id)

    project.note_pack(*write_pack(path, passphrase, contents, clips()), jobs)
    return len(jobs)


def worklist_in(pack: Pack) -> Worklist:
    contents, folder = pack.contents, local_ratings_folder()
    log = EntryLog(Database(folder / f"{contents.annotator_id}.sqlite", ENTRY_TABLES))
    annotator = Annotator(contents.annotator_name, id=contents.annotator_id)
    return Worklist(annotator, contents.brief, contents.jobs, pack.clip, log, contents.practised)


def receive_ratings(project: Project, path: Path) -> str:
    sealed = Sealed(path)
    if sealed.cover.kind != "ratings":
        raise StresslabError(f"{path} is a pack of turns; import the ratings file that comes back.")
    if (known := project.pack(sealed.cover.pack)) is None:
        raise StresslabError(f"{path} is from another study’s pack; import it there.")
    annotator, key, own_jobs = known
    new = project.log.add([entry for entry in read_ratings(sealed, key) if entry.job in own_jobs])
    jobs = project.jobs(annotator.id)
    done = (
        f"{annotator.name} has done {sum(j.done for j in jobs):,} of {counted(len(jobs), 'turn')}"
    )
    return f"{path.name}: {done}." if new else f"{path.name} holds nothing new: {done}."
