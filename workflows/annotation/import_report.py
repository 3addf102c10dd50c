"""What an import did with each file."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from study.errors import StresslabError
from study.progress import CancelledError


class HintNeededError(StresslabError):
    """The file can be read, but does not say enough about where it belongs."""


@dataclass
class ImportReport:
    done: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    need_hints: list[Path] = field(default_factory=list)

    @contextmanager
    def about(self, path: Path) -> Iterator[None]:
        """A bad file is named, and stops no other."""
        try:
            yield
        except CancelledError:
            raise
        except StresslabError as error:
            self.problems.append(str(error))
            self.need_hints += [path] * isinstance(error, HintNeededError)
        except OSError as error:
            self.problems.append(f"{path} cannot be taken in ({error.strerror}); check the disks.")
