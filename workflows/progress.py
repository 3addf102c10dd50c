"""Following a long job, and stopping it."""

from collections.abc import Callable

from study.errors import StresslabError

# Is told the share that is done, from any thread. It raises CancelledError to stop the job.
Progress = Callable[[float], None]


class CancelledError(StresslabError):
    def __init__(self) -> None:
        super().__init__("Stopped. What was finished is kept.")


def unwatched(_share: float) -> None:
    pass
