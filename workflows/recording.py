"""Starting, following and ending a recording, and restarting its processes if they die."""

import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

import psutil

from acquisition.link import Advance, Ended, Finish, RecorderLink
from study.clock import Clock, ManualClock, SystemClock
from study.errors import StresslabError
from study.events import Event
from study.live import LiveSession
from workflows.children import Child, Guest, Host

_LOW_DISK_BYTES = 500_000_000  # over an hour of speech and sensors
_OVERDUE_S = 2.5
# Killing it loses what it holds in memory, so a slow disk gets this long to come back first.
_HUNG_AFTER_S = 15.0
_MOST_FAILED_STARTS = 3
CHILDREN = "acquisition.recorder", "workflows.live_scoring"


class RunningRecording:
    """Nothing here blocks unless it is given time to wait, so a window can poll it."""

    def __init__(
        self, live: LiveSession, *, closing: bool = False, hosts: Sequence[Host] = ()
    ) -> None:
        """Starts the session's recorder, or joins the one that runs. `closing` only ends it.

        A team's sessions share `hosts`, one for each of CHILDREN.
        """
        self.live, self.ticket = live, live.ticket()
        if (lock := live.take("conductor", wait_s=0.2)) is None:
            raise StresslabError(f"Another Stresslab is running {live.path.name}; use that one.")
        self._lock = lock
        self._link = RecorderLink(live, "conductor")
        paths = live.study_folder, live.path
        guests: list[Child] = [Guest(host, *paths) for host in hosts]
        self.recorder, self.scorer = guests or [Child(module, *paths) for module in CHILDREN]
        self.clock: Clock | None = None  # set once the recorder has answered
        self.ended: Ended | None = None
        self.finishing = False
        self._unheard_s, self._looked_at = 0.0, time.monotonic()
        self.is_rejoined = live.path.exists()
        if closing:
            self.finish()
        self._keep_running()
        if not self.is_rejoined:
            self.scorer.start()  # it loads while the recorder does

    @property
    def path(self) -> Path:
        """Where the session is now. Once it has ended, that is in its study."""
        return self.live.path if self.live.path.exists() else self.live.destination

    @property
    def saved_until_s(self) -> float:
        return self._link.status.saved_until_s if self._link.status else 0.0

    @property
    def free_bytes(self) -> int:
        return self._link.status.free_bytes if self._link.status else 0

    def poll(self, wait_s: float = 0) -> bool:
        """Whether the recorder has spoken. Raises StresslabError if it could not start."""
        link, before = self._link, self._link.status
        if not self.ended:
            link.receive(wait_s)
            self._kill_if_hung(heard=link.status is not before)
            self._keep_running()
        if self.clock is None and link.status:
            real = SystemClock(link.status.clock_origin_s)
            self.clock = real if self.ticket.real_time else ManualClock(self.saved_until_s)
        if self.clock is None and self.ended and self.ended.failed:
            raise StresslabError(self.ended.problem)
        return link.status is not before

    def wait_until_started(self) -> Clock:
        while self.clock is None:
            self.poll(wait_s=0.1)
            if self.clock is None and self.ended:
                raise StresslabError(f"{self.path.name} has already ended; open it for review.")
        return self.clock

    def alarm(self) -> str | None:
        """Why nothing is being saved, if that is so."""
        status = self._link.status
        if self.ended and not self.finishing:
            return f"The recording has ended. {self.ended.problem or 'End the session.'}"
        if status and status.failure:
            return (
                f"Nothing is being saved ({status.failure}). Free some disk space: all is held in"
                " memory until then."
            )
        real = isinstance(self.clock, SystemClock) and not self.finishing
        if self.clock and real and self.clock.now_s() - self.saved_until_s > _OVERDUE_S:
            why = self._link.ended and self._link.ended.problem
            return f"Nothing is being saved. {why or 'The recorder is being restarted.'}"
        return None

    def warning(self) -> str | None:
        if self._link.status and self.free_bytes < _LOW_DISK_BYTES:
            return (
                f"The disk is nearly full: {self.free_bytes // 10**6} MB are left. Free some space."
            )
        return None

    def log(self, *events: Event) -> None:
        """They are saved together, with nothing between them."""
        self.sync_clock()
        self._link.save(events)

    def sync_clock(self) -> None:
        """Bring a recorder that does not run in real time up to this side's clock."""
        if isinstance(self.clock, ManualClock):
            self._link.send(Advance(self.clock.time_s))

    def finish(self, *, discard: bool = False) -> None:
        """Ask the recorder to end. Close any open Session first, so that it can become one file."""
        self.finishing = True
        if self._link.ended and self._link.ended.failed and self.clock:
            self._link.ended = None  # it failed to go on, but may well be able to close
        self.sync_clock()
        self._link.send(Finish(discard))

    def finish_and_wait(
        self, *, discard: bool = False, meanwhile: Callable[[], None] = lambda: None
    ) -> str | None:
        """Returns what went wrong, if anything did."""
        self.finish(discard=discard)
        while not self.ended:
            with suppress(StresslabError):
                self.poll(wait_s=0.1)
            meanwhile()
        return self.ended.problem

    def _kill_if_hung(self, *, heard: bool) -> None:
        # Time in which this process itself stood still, or the computer slept, does not count.
        passed_s, self._looked_at = min(1, time.monotonic() - self._looked_at), time.monotonic()
        status = self._link.status
        busy = status is None or status.final or not (self._link.connected and self._link.answered)
        self._unheard_s = 0 if heard or busy else self._unheard_s + passed_s
        if status and self._unheard_s > _HUNG_AFTER_S:
            with suppress(psutil.NoSuchProcess):
                psutil.Process(status.pid).kill()

    def _keep_running(self) -> None:
        link, live = self._link, self.live
        mid_session = self.clock is not None and not self.finishing
        if link.connected:
            if link.status and link.status.wants_scorer and not link.ended:
                self.scorer.start()
        elif self.recorder.running or live.has("recorder"):
            pass
        elif not live.is_open or (link.ended and not (link.ended.failed and mid_session)):
            self._end(link.ended or Ended(None))
        elif self.recorder.failures >= _MOST_FAILED_STARTS and not mid_session:
            self._end(Ended("The recorder cannot start; run stresslab doctor.", failed=True))
        else:
            origin = [f"--origin={getattr(self.clock, 'origin_s', 0)!r}"] if self.clock else []
            self.recorder.start(*origin, *["--closing"] * self.finishing)

    def _end(self, how: Ended) -> None:
        self._link.close()
        self.scorer.end()
        if how.failed and not self.live.path.exists():
            self.live.discard()
        self.live.give_up(self._lock)
        self.ended = how
