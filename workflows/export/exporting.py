"""Exporting a study, in any format."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from pathlib import Path

from processing.features.embeddings import installed_networks
from study.copying import filling
from study.documents import cannot_write, check_empty, saving_in
from study.errors import StresslabError
from study.folder import Study
from study.handouts import note_handout
from study.progress import CancelledError, Progress, unwatched
from workflows.apart import run_apart
from workflows.eligibility import replayed_in
from workflows.export.formats import format_named
from workflows.export.visits import Job, Visit, visits_of
from workflows.sharing import Included, shareable
from workflows.wording import counted, listed


@dataclass(frozen=True)
class Exported:
    folder: Path
    summary: str
    notes: list[str]  # they name those who are left out, so they are for the user alone


def export_study(
    study: Study,
    folder: Path,
    kind: str,
    asked: Included,
    progress: Progress = unwatched,
    jobs: int | None = None,
) -> Exported:
    """Into a new or empty folder, which appears whole or not at all.

    Unless it is given one job, the work is done in other processes, and can be stopped at once.
    """
    chosen = format_named(kind)
    included = chosen.holding(asked)
    if folder.resolve().is_relative_to(study.folder.resolve()):
        raise StresslabError(
            f"{folder} is inside the study, where an erasure would miss it; name a folder outside."
        )
    if included.embeddings and not installed_networks():
        raise StresslabError("No speech network is installed; add one under Models first.")
    check_empty(folder)
    found = shareable(study, included)
    visits, notes = visits_of(found.people, included), found.notes
    try:
        with filling(folder) as draft:
            work = partial(
                _write, chosen.module, Job(study.name, visits, included, draft, jobs), folder
            )
            [(written, remarks)] = work(progress) if jobs == 1 else run_apart(work, progress)
            if not written:
                raise StresslabError(
                    f"No session of {study.name} has anything that {chosen.title} can hold;"
                    " choose another format."
                )
            people = {visit.person.code for visit in written}
            replayed = {source.code for visit in written for source in replayed_in(visit.path)}
            note_handout(study.folder, f"{chosen.title} export", folder, people | replayed)
    except OSError as error:
        raise cannot_write(folder, error) from error
    except CancelledError as error:
        raise StresslabError("Stopped. Nothing was exported.") from error
    if empty := [visit.path.name for visit in visits if visit not in written]:
        notes.append(f"Left out (nothing that {chosen.title} can hold): {listed(empty)}.")
    if ignored := [name.replace("_", " ") for name in chosen.ignored(asked)]:
        notes.append(f"{chosen.title} has no place for {' or '.join(ignored)}.")
    notes += remarks + [caution for visit in written for caution in visit.cautions]
    if simulated := sum(visit.simulated for visit in written):
        notes.append(f"Marked as simulated: {counted(simulated, 'session')}.")
    counts = counted(len(written), "session"), counted(len(people), "participant")
    return Exported(folder, "Exported {} of {}.".format(*counts), list(dict.fromkeys(notes)))


def _write(
    module: str, job: Job, destination: Path, progress: Progress
) -> Iterator[tuple[list[Visit], list[str]]]:
    with saving_in(destination):
        yield import_module(f"{__package__}.{module}").write(job, progress), job.notes
