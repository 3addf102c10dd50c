"""The sessions of an export, under the names that they go out with, less what stays behind."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import partial
from pathlib import Path

from acquisition.sensors import DRIVERS
from study.answers import Answer, answers_of
from study.consent import permission_for
from study.formats.source import unique
from study.participant import Participant
from study.progress import Progress, unwatched
from study.session.corrected import CorrectedSession
from study.signals import Stream
from workflows.parallel import in_parallel
from workflows.sharing import Included

_HARDWARE_ADDRESS = re.compile(r"(?i)([0-9a-f]{2}[:_ -]?){5}[0-9a-f]{2}")


@dataclass(frozen=True)
class Visit:
    path: Path
    person: Participant = field(compare=False)
    label: str  # the code in letters and digits alone
    number: int
    included: Included
    simulated: bool
    guided: bool  # it followed a protocol
    started_at: datetime | None  # only if dates were asked for
    cautions: list[str] = field(compare=False)
    answers: list[Answer] = field(compare=False)  # the typed ones only if notes were asked for

    def open(self) -> CorrectedSession:
        return CorrectedSession(self.path)

    @property
    def who(self) -> dict[str, object]:
        return {"participant": self.person.code, "visit": self.number, "simulated": self.simulated}

    @property
    def stem(self) -> str:
        return f"{self.person.code}_visit-{self.number}"

    def streams(self, session: CorrectedSession) -> dict[str, tuple[str, Stream]]:
        """Those that may go, by their name in the session: each one's name and facts outside."""
        return {
            name: outside
            for name, outside in without_addresses(session).items()
            if self.included.voice or permission_for(outside[1].channel) != "voice"
        }


@dataclass(frozen=True)
class Job:
    """What a format's `write` is given. It returns the visits of which it wrote something."""

    study_name: str
    visits: list[Visit]
    included: Included
    folder: Path
    jobs: int | None
    notes: list[str] = field(default_factory=list)  # for the user

    def each[Result](
        self, task: Callable[[Visit, Path, Progress], Result], progress: Progress
    ) -> Iterator[tuple[Visit, Result]]:
        """On all cores, with the results in order."""
        alone = len(self.visits) == 1  # it then runs in this process, where it can be followed
        within = progress if alone else unwatched
        tasks = [partial(task, visit, self.folder, within) for visit in self.visits]
        return zip(self.visits, in_parallel(tasks, self.jobs, progress), strict=True)


def visits_of(people: Mapping[Path, Participant], included: Included) -> list[Visit]:
    # A code that is a label already keeps it, whoever else is in the study.
    codes = sorted({person.code for person in people.values()}, key=lambda c: (not c.isalnum(), c))
    label_of = dict(zip(codes, plain_labels(codes), strict=True))
    visits: dict[tuple[str, int], Visit] = {}
    for path, person in people.items():
        with CorrectedSession(path) as session:
            number = session.header.visit
            while (person.code, number) in visits:  # a file that was copied in by hand
                number += 1
            visits[person.code, number] = Visit(
                path,
                person,
                label_of[person.code],
                number,
                included,
                session.header.rehearsal or "simulated" in session.origins(),
                session.guided,
                session.started_at if included.dates else None,
                session.warnings(),
                [a for a in answers_of(session) if included.notes or not a.is_typed],
            )
    return [visits[key] for key in sorted(visits)]


def plain_labels(names: Iterable[str]) -> list[str]:
    """Letters and digits alone, and no two alike even on a disk that ignores letter case."""
    return unique((re.sub("[^A-Za-z0-9]", "", name)[:60] or "x" for name in names), "{}x{}")


def without_addresses(session: CorrectedSession) -> dict[str, tuple[str, Stream]]:
    streams = {
        name: replace(stream, device=_kind_of_device(stream.device))
        for name, stream in session.streams().items()
    }
    names = (f"{s.channel}@{s.device}" if "@" in name else name for name, s in streams.items())
    return dict(
        zip(streams, zip(unique(names, "{}-{}"), streams.values(), strict=True), strict=True)
    )


def _kind_of_device(device: str) -> str:
    """A driver may add an address to its name. An imported column's label may hold one too."""
    drivers = (driver for driver in DRIVERS if device.startswith(f"{driver}-"))
    return next(drivers, _HARDWARE_ADDRESS.sub("device", device))
