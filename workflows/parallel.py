"""Spreading work over the cores, in processes, with its results in order."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from joblib import Parallel, delayed
from threadpoolctl import threadpool_limits

from study.progress import Progress, unwatched

# joblib renews a worker that has grown, which loses nothing.
warnings.filterwarnings("ignore", "A worker stopped while some jobs")

Result = TypeVar("Result")


def in_parallel(
    tasks: Sequence[Callable[[], Result]], jobs: int | None, progress: Progress = unwatched
) -> Iterator[Result]:
    """With no number of jobs, on every core. Each job keeps to one."""
    count = 1 if len(tasks) < 2 else jobs or -1
    with threadpool_limits(1):
        results = Parallel(count, return_as="generator")(delayed(task)() for task in tasks)
        for done, result in enumerate(results, start=1):
            progress(done / len(tasks))
            yield result
