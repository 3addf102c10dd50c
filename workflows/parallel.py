"""Spreading work over the cores, in processes, with its results in order."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from functools import partial

from joblib import Parallel, delayed
from threadpoolctl import threadpool_limits

from study.progress import Progress, unwatched

# joblib renews a worker that has grown, which loses nothing.
warnings.filterwarnings("ignore", "A worker stopped while some jobs")

_MOMENTS_IN_A_PIECE = 120  # ten minutes


def in_parallel[Result](
    tasks: Sequence[Callable[[], Result]], jobs: int | None, progress: Progress = unwatched
) -> Iterator[Result]:
    """With no number of jobs, on every core. Each job keeps to one."""
    count = 1 if len(tasks) < 2 else jobs or -1
    with threadpool_limits(1):
        results = Parallel(count, return_as="generator")(delayed(task)() for task in tasks)
        for done, result in enumerate(results, start=1):
            progress(done / len(tasks))
            yield result


def in_pieces[Result](
    work: Callable[[Sequence[float]], Result],
    times_s: Sequence[float],
    jobs: int | None,
    progress: Progress,
) -> list[Result]:
    """Each piece finds its baselines again, so they are short only if the cores can share them."""
    size = _MOMENTS_IN_A_PIECE * (6 if jobs == 1 else 1)
    tasks = [partial(work, times_s[i : i + size]) for i in range(0, len(times_s), size)]
    return list(in_parallel(tasks, jobs, progress))
