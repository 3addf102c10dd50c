"""Starting, following and ending a recording: the recorder's and the scorer's processes."""

import multiprocessing
import secrets
from collections.abc import Sequence
from importlib.metadata import version
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from acquisition.link import Advance, Finish, RecorderLink
from acquisition.recorder import RecorderPlan, run_recorder
from acquisition.sensors import split_spec
from study.clock import Clock, ManualClock, SystemClock
from study.errors import StresslabError
from study.events import Event
from study.folder import Participant, Study
from study.session.schema import Header


def new_seed() -> int:
    return secrets.randbelow(2**31)


def plan_recording(
    study: Study, participant: Participant | None, devices: Sequence[str], **header: Any
) -> RecorderPlan:
    """Check the disk and pick the file. With no participant, the session is a rehearsal."""
    for spec in devices:
        split_spec(spec)
    study.test_write()
    if participant:
        study.save_participant(participant)
    visit, path = study.next_visit(participant.code if participant else None)
    facts = Header(
        participant.code if participant else "rehearsal",
        visit,
        list(devices),
        rehearsal=participant is None,
        app_version=version("stresslab"),
        **{"seed": new_seed(), **header},
    )
    return RecorderPlan(path, facts, music_file=study.settings.music_file)


def _score(path: Path, recorder: Connection) -> None:
    # Imported in the scorer's own process: SciPy has no business slowing the window's start.
    from workflows.live_scoring import run_scorer

    run_scorer(path, recorder)


class RunningRecording:
    """Nothing here blocks unless it is given time to wait, so a window can poll it."""

    def __init__(self, plan: RecorderPlan) -> None:
        self.plan, self.path = plan, plan.path
        spawn = multiprocessing.get_context("spawn")
        ours, conductor_end = spawn.Pipe()
        scorers, scorer_end = spawn.Pipe()
        self.recorder = spawn.Process(target=run_recorder, args=(plan, conductor_end, scorer_end))
        self.scorer = spawn.Process(target=_score, args=(plan.path, scorers), daemon=True)
        self.recorder.start()
        self.scorer.start()
        for end in (conductor_end, scorers, scorer_end):
            end.close()  # so that each process sees a hang-up when its real peer dies
        self._link = RecorderLink(ours)
        self.clock: Clock | None = None  # set once the session file exists
        self._finishing = False

    @property
    def ended(self) -> bool:
        return self._link.hung_up

    @property
    def saved_until_s(self) -> float:
        return self._link.saved.time_s if self._link.saved else 0.0

    @property
    def all_saved(self) -> bool:
        return not self._link.unsaved

    def poll(self, wait_s: float = 0) -> bool:
        """Whether more has been saved. Raises StresslabError if the recording could not start."""
        before = self._link.saved
        self._link.receive(wait_s)
        if self.clock is None and (started := self._link.started):
            self.clock = (
                SystemClock(started.clock_origin_s) if self.plan.real_time else ManualClock()
            )
        if self.clock is None and (self._link.failure or self.ended):
            raise StresslabError(self._link.failure or "The recorder did not start; try again.")
        return self._link.saved is not before

    def wait_until_started(self) -> Clock:
        while self.clock is None:
            self.poll(wait_s=1)
        return self.clock

    def trouble(self) -> str | None:
        """What the supervisor must know at once."""
        if self._finishing and not self._link.failure:
            return None
        if self.ended:
            return "The recorder has stopped, so nothing new is saved. End the session."
        if self._link.failure or self.scorer.is_alive():
            return self._link.failure
        return "Live scoring has stopped. Recording goes on, and the session can be scored later."

    def log(self, event: Event) -> None:
        self.sync_clock()
        self._link.save([event])

    def sync_clock(self) -> None:
        """Bring a recorder that does not run in real time up to this side's clock."""
        if isinstance(self.clock, ManualClock):
            self._link.send(Advance(self.clock.time_s))

    def finish(self) -> None:
        """Ask the recorder to end. Close any open Session first, so that it can become one file."""
        self._finishing = True
        self.sync_clock()
        self._link.send(Finish())

    def finish_and_wait(self) -> None:
        self.finish()
        while not self.ended:
            self._link.receive(wait_s=1)
        self.recorder.join()
        self.scorer.join(1)
        if self.clock and (self.recorder.exitcode or self._link.failure):
            raise StresslabError(
                self._link.failure
                or f"The recorder stopped early; {self.path} holds what it saved."
            )

    def discard(self, study: Study, *, with_participant: bool) -> None:
        """Remove a recording that has ended before anything worth keeping was in it."""
        if self.clock:  # otherwise any file at that path is someone else's
            for ending in ("", "-wal", "-shm"):
                Path(f"{self.path}{ending}").unlink(missing_ok=True)
        if with_participant:
            study.forget_participant(self.plan.header.participant)
