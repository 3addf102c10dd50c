"""A study on disk: its settings, its participants and their sessions."""

import os
import re
import secrets
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import BaseModel, Field

from study.documents import read_document, saving_in, write_document
from study.erasure.receipts import refuse_erased
from study.errors import StresslabError
from study.participant import PARTICIPANT_FILE, Participant, check_code
from study.session.schema import SUFFIX

PROJECT_FILE = Path("annotation", "project.sqlite")

_VISIT = re.compile(rf"_visit-(\d+){re.escape(SUFFIX)}")
_LEAST_FREE_BYTES = 200_000_000  # the longest shipped protocol takes about half of this

EMERGENCY_INSTRUCTIONS = """\
Stay with the participant. Take their hand out of the water, and help them sit or lie down.
If they have chest pain, cannot breathe freely or do not respond, call the emergency number now.
Tell the person responsible for the study."""


def _new_id() -> str:
    return secrets.token_hex(4)


class Setup(BaseModel):
    """The choices of the last session, offered again for the next."""

    protocol: str = "stress"
    sensors: list[str] = ["polar-h10"]
    microphone: str | None = "microphone"
    keyed_stroop: bool = False
    operator: str = ""
    consent_form: str = ""
    language: str = "en"


class Settings(BaseModel):
    format_version: Literal[1] = 1
    id: Annotated[str, Field(pattern=r"^[0-9a-f]{8}$")] = Field(default_factory=_new_id)
    hide_predictions: bool = False
    emergency_instructions: str = EMERGENCY_INSTRUCTIONS
    music_file: Path | None = None
    backup_folder: Path | None = None
    earlier_backup_folders: list[Path] = []  # an erasure must reach these too
    record_locally: bool = False  # for a synced folder that is not recognised as one
    publish_to_lsl: bool = False
    photodiode_patch: bool = False
    live_model: str | None = None  # the name of a file in the models folder; None for the shipped
    setup: Setup = Setup()


class Study:
    def __init__(self, folder: Path) -> None:
        """Open a study that exists."""
        self.folder = folder.absolute()
        if not is_study(folder):
            raise StresslabError(f"{folder} is not a study; choose a folder with a study.json.")
        self.settings = read_document(folder / "study.json", Settings)
        self._as_read = self.settings.model_copy(deep=True)

    @classmethod
    def open_or_create(cls, location: str | Path) -> Self:
        # A blank path would silently mean whichever folder the program was started in.
        if not str(location).strip():
            raise StresslabError("The study folder is blank; name the folder to save into.")
        folder = Path(location).expanduser()
        if not os.path.lexists(folder / "study.json"):
            write_document(folder / "study.json", Settings())
        return cls(folder)

    @classmethod
    @contextmanager
    def kept_if_used(cls, location: str) -> Iterator[Self]:
        """As `open_or_create`, but a study that was made for nothing goes again."""
        folder = Path(location).expanduser()
        had_folder, had_study = folder.exists(), (folder / "study.json").exists()
        study = cls.open_or_create(location)
        try:
            yield study
        finally:
            if not (had_study or study.sessions()):
                (folder / "study.json").unlink()
                if not had_folder:
                    folder.rmdir()

    @property
    def name(self) -> str:
        return self.folder.name

    @property
    def protocols_folder(self) -> Path:
        return self.folder / "protocols"

    @property
    def languages_folder(self) -> Path:
        return self.folder / "languages"

    @property
    def stimuli_folder(self) -> Path:
        return self.folder / "stimuli"

    @property
    def models_folder(self) -> Path:
        return self.folder / "models"

    @property
    def live_model_file(self) -> Path | None:
        name = self.settings.live_model
        return self.models_folder / Path(name).name if name else None

    def save_settings(self) -> None:
        """Only what was changed here, so that what another program has changed since stays."""
        changes = {
            name: value for name, value in self.settings if value != getattr(self._as_read, name)
        }
        merged = read_document(self.folder / "study.json", Settings).model_copy(update=changes)
        write_document(self.folder / "study.json", merged)
        self.settings, self._as_read = merged, merged.model_copy(deep=True)

    def codes(self) -> list[str]:
        return sorted(map(self.owner_of, participant_files(self.folder).values()))

    def participant(self, code: str) -> Participant | None:
        """Letter case is ignored, as it is by the disks of Windows and macOS."""
        file = participant_files(self.folder).get(code.casefold())
        return read_document(file, Participant) if file else None

    def save_participant(self, participant: Participant) -> None:
        code = participant.code
        refuse_erased(
            self.folder, [code], f"{code} was erased, and a code is never used again; give another."
        )
        write_document(self.folder_of(code) / PARTICIPANT_FILE, participant)

    def forget_participant(self, code: str) -> None:
        """Remove someone who was entered but never recorded. Anyone with data is left alone."""
        folder = self.folder_of(code)
        if [file.name for file in folder.glob("*")] == [PARTICIPANT_FILE]:
            shutil.rmtree(folder)

    def sessions(self) -> list[Path]:
        folders = [*self.folder.glob("sub-*"), self.folder_of(None)]
        return sorted(path for folder in folders for path in folder.glob(f"*{SUFFIX}"))

    @staticmethod
    def owner_of(file: Path) -> str:
        return file.parent.name.removeprefix("sub-")

    def next_visit(self, code: str | None) -> tuple[int, Path]:
        """The number and file of this participant's next session; with no code, of a rehearsal."""
        folder = self.folder_of(code)
        taken = [_VISIT.search(path.name) for path in folder.glob(f"*{SUFFIX}*")]
        visit = 1 + max((int(match[1]) for match in taken if match), default=0)
        return visit, folder / f"{code or 'rehearsal'}_visit-{visit}{SUFFIX}"

    def folder_of(self, code: str | None) -> Path:
        if code is None:
            return self.folder / "rehearsals"
        check_code(code)
        return self.folder / f"sub-{code}"


def is_study(folder: Path) -> bool:
    return (folder / "study.json").is_file()


def participant_files(study_folder: Path) -> dict[str, Path]:
    """By code, in lower case."""
    files = study_folder.glob(f"sub-*/{PARTICIPANT_FILE}")
    return {Study.owner_of(file).casefold(): file for file in files}


def check_disk(folder: Path) -> int:
    """Write to the disk for real, and return the free bytes; or say why a session cannot."""
    with saving_in(folder):
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryFile(dir=folder) as file:
            file.write(bytes(256_000))
            file.flush()
            os.fsync(file.fileno())
        free_bytes = shutil.disk_usage(folder).free
    if free_bytes < _LEAST_FREE_BYTES:
        raise StresslabError(
            f"The disk that holds {folder} has only {free_bytes // 10**6} MB free; clear at least"
            f" {_LEAST_FREE_BYTES // 10**6} MB before a session."
        )
    return free_bytes
