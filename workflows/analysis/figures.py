"""The figures of many sessions: from the cache, or else worked out in other processes."""

from collections.abc import Generator, Iterator, Sequence
from functools import partial
from pathlib import Path

from processing.model_set import load_models
from workflows.analysis.cache import cached, key_of
from workflows.analysis.records import SessionFigures, StepFigures
from workflows.apart import run_apart
from workflows.progress import Progress, part_of, unwatched

__all__ = ["SessionFigures", "StepFigures", "figures_of"]


def figures_of(
    paths: Sequence[Path], progress: Progress = unwatched, model_file: Path | None = None
) -> Generator[SessionFigures, None, None]:
    """In order. With no model file, each is scored by the models that it ran with."""
    models_key = key_of(load_models(model_file)) if model_file else None
    for done, path in enumerate(paths):
        progress(done / len(paths))
        if (figures := cached(path, models_key)) is None:
            rest = partial(_work_out, paths[done:], model_file)
            yield from run_apart(rest, part_of(progress, done / len(paths), 1))
            return
        yield figures


def _work_out(
    paths: Sequence[Path], model_file: Path | None, progress: Progress
) -> Iterator[SessionFigures]:
    from workflows.analysis.session_figures import session_figures
    from workflows.parallel import in_parallel

    within = progress if len(paths) == 1 else unwatched  # a lone task runs in this process
    return in_parallel(
        [partial(session_figures, path, model_file, within) for path in paths], None, progress
    )
