"""All that annotator mode can reach, whether the turns are in the study or in a pack."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from study.annotation.entries import EntryLog
from study.annotation.project import Project
from study.annotation.records import Annotator, Brief
from study.annotation.track_files import Clip


@dataclass(frozen=True)
class Worklist:
    annotator: Annotator
    brief: Brief
    jobs: list[str]  # ids, which say nothing about their turns
    clip: Callable[[str], Clip]
    log: EntryLog
    practised_before: bool = False
    is_wanted: Callable[[str], bool] = lambda _: True


def clip_of(project: Project, job_id: str) -> Clip:
    turn = project.turn_of(job_id)
    return project.files_of(turn.track).clip(turn.channel, turn.start_s, turn.end_s)


def worklist_of(project: Project, annotator: Annotator) -> Worklist:
    jobs = [job.id for job in project.audible_jobs(annotator.id)]
    brief, clip = project.plan().brief, partial(clip_of, project)
    return Worklist(annotator, brief, jobs, clip, project.log, is_wanted=project.is_wanted)
