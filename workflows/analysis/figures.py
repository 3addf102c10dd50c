"""The figures of many sessions: from the cache, or else worked out in other processes."""

from collections.abc import Generator, Iterator, Sequence
from functools import partial
from pathlib import Path

from processing.model_set import load_models
from study.errors import StresslabError
from study.progress import Progress, part_of, unwatched, watched
from workflows.analysis.cache import cached, key_of
from workflows.analysis.records import SessionFigures, StepFigures
from workflows.apart import run_apart

__all__ = ["SessionFigures", "StepFigures", "figures_of"]


def figures_of(
    paths: Sequence[Path], progress: Progress = unwatched, model_file: Path | None = None
) -> Generator[SessionFigures]:
    """In order. With no model file, each is scored by the models that it ran with."""
    models_key = key_of(load_models(model_file)) if model_file else None
    for done, path in enumerate(watched(paths, progress)):
        if (figures := cached(path, models_key)) is None:
            rest = partial(_work_out, paths[done:], model_file)
            yield from run_apart(rest, part_of(progress, done / len(paths), 1))
            return
        yield figures


def _work_out(
    paths: Sequence[Path], model_file: Path | None, progress: Progress
) -> Iterator[SessionFigures]:
    from workflows.parallel import in_parallel

    # A lone session is begun in this process, and has the cores to itself.
    within, jobs = (progress, None) if len(paths) == 1 else (unwatched, 1)
    tasks = [partial(_attempt, path, model_file, within, jobs) for path in paths]
    for result in in_parallel(tasks, None, progress):
        if isinstance(result, str):
            raise StresslabError(result)
        yield result


def _attempt(
    path: Path, model_file: Path | None, progress: Progress, jobs: int | None
) -> SessionFigures | str:
    """A problem is handed back, so that it is raised in its session's turn and no sooner."""
    from workflows.analysis.session_figures import session_figures

    try:
        return session_figures(path, model_file, progress, jobs)
    except StresslabError as error:
        return str(error)
