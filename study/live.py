"""A session that is not finished yet: where it is being written, and who may write it."""

import secrets
import shutil
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Literal, Self

import platformdirs
from filelock import FileLock, Timeout
from pydantic import BaseModel, Field

from study.copying import copy_verified
from study.documents import cannot_write, read_document, write_document
from study.errors import StresslabError
from study.folder import Study
from study.remote import is_remote
from study.session.schema import Header

Role = Literal["conductor", "recorder"]
Secret = Annotated[str, Field(pattern=r"^[0-9a-f]{16,}$")]


class Ticket(BaseModel):
    """All that it takes to start the session's recorder, or to find it again."""

    format_version: Literal[1] = 1
    header: Header
    real_time: bool = True  # otherwise the conductor moves the clock, and no sound is played
    music_file: Path | None = None
    publish_to_lsl: bool = False
    alone_limit_s: float = 0.0  # how long the recorder goes on with no conductor
    address: Secret = Field(default_factory=lambda: secrets.token_hex(8))
    key: Secret = Field(default_factory=secrets.token_hex)


def recording_folder(study: Study) -> Path:
    """A network or a sync program can corrupt a database that is open, so those record locally."""
    remote = study.settings.record_locally or is_remote(study.folder)
    return _local_folder(study) if remote else study.folder


def unfinished(study: Study) -> list["LiveSession"]:
    folders = (study.folder, _local_folder(study))
    tickets = (path for folder in folders for path in folder.glob("*/*.live/ticket.json"))
    return [LiveSession(study.folder, path.parent.with_suffix("")) for path in sorted(tickets)]


def _local_folder(study: Study) -> Path:
    return (
        platformdirs.user_data_path("stresslab", appauthor=False) / "recording" / study.settings.id
    )


class LiveSession:
    """Its `.live` folder, beside the session file, exists until the session is safely home."""

    def __init__(self, study_folder: Path, path: Path) -> None:
        self.study_folder, self.path = study_folder, path
        self.destination = study_folder / path.parent.name / path.name
        self.folder = path.with_name(f"{path.name}.live")
        self._away_note = self.destination.with_name(f"{path.name}.elsewhere")

    @classmethod
    def claim(cls, study: Study, destination: Path, ticket: Ticket) -> Self:
        """Take a visit's number, so that no other Stresslab can, here or on another computer."""
        live = cls(
            study.folder, recording_folder(study) / destination.parent.name / destination.name
        )
        try:
            destination.parent.mkdir(exist_ok=True)
            if live.is_away:
                live._away_note.touch(exist_ok=False)
            live.path.parent.mkdir(parents=True, exist_ok=True)
            live.folder.mkdir(mode=0o700)  # the ticket holds the key to the recorder
        except FileExistsError as error:
            raise StresslabError(
                f"Another Stresslab has just begun {destination.name}; try again."
            ) from error
        except OSError as error:
            raise cannot_write(live.path.parent, error) from error
        write_document(live.folder / "ticket.json", ticket)
        return live

    @property
    def is_away(self) -> bool:
        return self.path != self.destination

    @property
    def is_open(self) -> bool:
        return (self.folder / "ticket.json").exists()

    @property
    def has_come_home(self) -> bool:
        return self.is_away and self.destination.exists() and not self._away_note.exists()

    def ticket(self) -> Ticket:
        return read_document(self.folder / "ticket.json", Ticket)

    def take(self, role: Role, wait_s: float = 0) -> FileLock | None:
        """None if another process has that role. The system frees it when its holder dies."""
        lock = FileLock(self.folder / f"{role}.lock", thread_local=False)
        with suppress(Timeout):
            lock.acquire(wait_s)
            return lock
        return None

    def has(self, role: Role) -> bool:
        if not self.is_open:
            return False
        if lock := self.take(role):
            lock.release()
        return lock is None

    def mark_destination(self, empty_session: Path) -> None:
        """Leave a session with nothing in it where the real one will go."""
        if self.is_away:
            copy_verified(empty_session, self.destination)

    def bring_home(self) -> None:
        """Move the finished session into its study, if it is not there already."""
        if self.is_away and self.path.exists():
            try:
                # A share that is not mounted may leave an empty folder, which is not the study.
                (self.study_folder / "study.json").stat()
                copy_verified(self.path, self.destination)
                self._away_note.unlink(missing_ok=True)
            except OSError as error:
                raise StresslabError(
                    f"The session is safe in {self.path}, but could not be moved into the study"
                    f" ({error.strerror}); reconnect its folder and open the study again."
                ) from error
            _remove_session(self.path)
        self._close()

    def discard(self) -> None:
        for path in (self.path, self.destination):
            _remove_session(path)
        self._away_note.unlink(missing_ok=True)
        self._close()

    def _close(self) -> None:
        (self.folder / "ticket.json").unlink(missing_ok=True)
        shutil.rmtree(self.folder, ignore_errors=True)


def _remove_session(path: Path) -> None:
    for ending in ("", "-wal", "-shm"):
        Path(f"{path}{ending}").unlink(missing_ok=True)
