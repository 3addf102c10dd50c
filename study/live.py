"""A session that is not finished yet: where it is being written, and who may write it."""

import hashlib
import secrets
import shutil
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Annotated, Literal, Self

from filelock import FileLock, Timeout
from pydantic import BaseModel, Field

from study.copying import checksum, copy_verified, once_closed
from study.documents import cannot_write, read_document, write_document
from study.errors import StresslabError
from study.folder import Study
from study.preferences import data_folder
from study.remote import is_remote
from study.session.schema import Header

Role = Literal["conductor", "recorder"]
Secret = Annotated[str, Field(pattern=r"^[0-9a-f]{16,}$")]


class Ticket(BaseModel):
    """All that it takes to start the session's recorder, or to find it again."""

    format_version: Literal[1] = 1
    header: Header
    study_folder: Path
    real_time: bool = True  # otherwise the conductor moves the clock, and no sound is played
    music_file: Path | None = None
    model_file: Path | None = None
    publish_to_lsl: bool = False
    alone_limit_s: float = 0.0  # how long the recorder goes on with no conductor
    baseline_s: float = 0.0  # in the field: how long a baseline lasts,
    baseline_from: str = ""  # or the name of the earlier session that lends one
    address: Secret = Field(default_factory=lambda: secrets.token_hex(8))
    key: Secret = Field(default_factory=secrets.token_hex)


def recording_folder(study: Study) -> Path:
    """A network or a sync program can corrupt a database that is open, so those record locally."""
    remote = study.settings.record_locally or is_remote(study.folder)
    return local_folder(study) if remote else study.folder


def unfinished(study: Study) -> list[LiveSession]:
    def found(folder: Path, pattern: str) -> list[LiveSession]:
        tickets = sorted(folder.glob(f"{pattern}/*.live/ticket.json"))
        return [LiveSession(study.folder, ticket.parent.with_suffix("")) for ticket in tickets]

    away = [live for live in found(local_folder(study), "*/*") if live.belongs_to_its_study()]
    return found(study.folder, "*") + away


def local_folder(study: Study) -> Path:
    """This computer's own place for the study."""
    return data_folder() / "recording" / study.settings.id


def live_folder(session: Path) -> Path:
    return session.with_name(f"{session.name}.live")


def try_lock(file: Path, wait_s: float) -> FileLock | None:
    """None if another has it. The system frees it when its holder dies."""
    lock = FileLock(file, thread_local=False)
    with suppress(Timeout):
        lock.acquire(wait_s)
        return lock
    return None


class LiveSession:
    """Its `.live` folder, beside the session file, exists until the session is safely home."""

    def __init__(self, study_folder: Path, path: Path) -> None:
        self.study_folder, self.path = study_folder, path
        self._home = study_folder / path.parent.name / path.name
        self._token = path.parents[1].name  # of one that is recorded away from its study
        self.folder = live_folder(path)
        self._away_note = self._home.with_name(f"{path.name}.elsewhere")
        self._placeholder = self.folder / "placeholder"

    @classmethod
    def claim(cls, study: Study, destination: Path, ticket: Ticket) -> Self:
        """Take a visit's number, so that no other Stresslab can, here or on another computer."""
        folder = recording_folder(study)
        if folder != study.folder:
            folder /= ticket.address
        live = cls(study.folder, folder / destination.parent.name / destination.name)
        try:
            destination.parent.mkdir(exist_ok=True)
            if live.is_away:
                with live._away_note.open("x", encoding="utf-8") as note:
                    note.write(live._token)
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
        return self.path != self._home

    @property
    def is_open(self) -> bool:
        return (self.folder / "ticket.json").exists()

    @property
    def destination(self) -> Path:
        return self._beside_home if self.is_away and self._beside_home.exists() else self._home

    @property
    def has_come_home(self) -> bool:
        moved = self._placeholder.exists() and not self.path.exists()
        return moved and self.destination.exists() and not self._holds_placeholder()

    def belongs_to_its_study(self) -> bool:
        """A copy of a study has the same id, and must not take the original's sessions."""
        with suppress(StresslabError):
            return self._has_note() or self.ticket().study_folder == self.study_folder
        return False

    def address(self) -> str:
        """Where its recorder listens. A renamed study keeps this, and a copy of one does not."""
        folder = self.folder.stat()
        identity = f"{self.ticket().address} {folder.st_dev} {folder.st_ino}"
        return hashlib.sha256(identity.encode()).hexdigest()[:16]

    def ticket(self) -> Ticket:
        return read_document(self.folder / "ticket.json", Ticket)

    def team(self) -> str:
        with suppress(StresslabError):  # it has just ended
            return self.ticket().header.team
        return ""

    def take(self, role: Role, wait_s: float = 0) -> FileLock | None:
        return try_lock(self.folder / f"{role}.lock", wait_s)

    def give_up(self, lock: FileLock) -> None:
        """Windows keeps a folder while a lock in it is held, so the last to leave removes it."""
        lock.release()
        if not self.is_open:
            self._clear_away()

    def has(self, role: Role) -> bool:
        if not self.is_open:
            return False
        if lock := self.take(role):
            lock.release()
        return lock is None

    def mark_destination(self, empty_session: Path) -> None:
        """Leave a session with nothing in it where the real one will go."""
        if self.is_away:
            copy_verified(empty_session, self._placeholder)
            if not self._home.exists():
                copy_verified(empty_session, self._home)

    def bring_home(self) -> None:
        """Move the finished session into its study, if it is not there already."""
        if self.is_away and self.path.exists():
            try:
                # A share that is not mounted may leave an empty folder, which is not the study.
                (self.study_folder / "study.json").stat()
                taken = self._home.exists() and not self._holds_placeholder()
                # Two computers can both begin a visit before the sync has told either of the other.
                foreign = taken and checksum(self._home) != checksum(self.path)
                copy_verified(self.path, self._beside_home if foreign else self._home)
            except OSError as error:
                raise StresslabError(
                    f"The session is safe in {self.path}, but could not be moved into the study"
                    f" ({error.strerror}); reconnect its folder and open the study again."
                ) from error
            _remove_session(self.path)
        self._close()

    def discard(self) -> None:
        if self._holds_placeholder():
            self._home.unlink()
        _remove_session(self.path)
        self._close()

    @property
    def _beside_home(self) -> Path:
        return self._home.with_stem(f"{self._home.stem}-{self._token[:6]}")

    def _holds_placeholder(self) -> bool:
        both = self._placeholder.exists() and self._home.exists()
        return both and checksum(self._placeholder) == checksum(self._home)

    def _has_note(self) -> bool:
        with suppress(OSError):
            return self._away_note.read_text("utf-8") == self._token
        return False

    def _close(self) -> None:
        if self._has_note():
            self._away_note.unlink()
        _remove(self.folder / "ticket.json")
        self._clear_away()

    def _clear_away(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)
        if self.is_away:
            with suppress(OSError):
                self.path.parent.rmdir()
                self.path.parents[1].rmdir()


def _remove_session(path: Path) -> None:
    for ending in ("", "-wal", "-shm"):
        _remove(Path(f"{path}{ending}"))


def _remove(file: Path) -> None:
    once_closed(partial(file.unlink, missing_ok=True))
