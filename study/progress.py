"""Following a long job, and stopping it."""

from collections.abc import Callable, Collection, Iterator

from study.errors import StresslabError

# Is told the share that is done, from any thread. It raises CancelledError to stop the job.
Progress = Callable[[float], None]
# A job whose last part must not be broken off tells this share before it, and none after.
PAST_STOPPING = 1.0


class CancelledError(StresslabError):
    def __init__(self) -> None:
        super().__init__("Stopped. What was finished is kept.")


def part_of(progress: Progress, start: float, end: float) -> Progress:
    return lambda share: progress(start + share * (end - start))


def nth_part(progress: Progress, index: int, count: int) -> Progress:
    return part_of(progress, index / count, (index + 1) / count)


def watched[Item](items: Collection[Item], progress: Progress) -> Iterator[Item]:
    for done, item in enumerate(items):
        progress(done / len(items))
        yield item


def unwatched(_share: float) -> None:
    pass
