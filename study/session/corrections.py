"""An analyst's corrections to a session: a log beside its file, which itself never changes."""

from datetime import datetime
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from study.clock import wall_time
from study.documents import read_document, write_document

CORRECTIONS_SUFFIX = ".corrections"
_LARGEST_BYTES = 50_000_000


class _Entry(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)

    made_at: datetime = Field(default_factory=wall_time)
    reason: str = ""


class BeatFix(_Entry):
    kind: Literal["beat_added", "beat_removed"]
    time_s: float


class ExcludedStretch(_Entry):
    kind: Literal["excluded_stretch"] = "excluded_stretch"
    start_s: float
    end_s: float
    stream: str = ""  # every one, unless it is named


class StepFix(_Entry):
    step: str
    attempt: int


class StepTimes(StepFix):
    kind: Literal["step_times"] = "step_times"
    start_s: float
    end_s: float


class RatingFix(StepFix):
    kind: Literal["rating"] = "rating"
    scale: str
    value: Annotated[int, Field(ge=0, le=100)] | None


class ExcludedAttempt(StepFix):
    kind: Literal["excluded_attempt"] = "excluded_attempt"


class Undo(_Entry):
    kind: Literal["undo"] = "undo"
    number: int  # of the entry, from 0


Correction = BeatFix | ExcludedStretch | StepTimes | RatingFix | ExcludedAttempt


class CorrectionLog(BaseModel):
    format_version: Literal[1] = 1
    entries: list[Annotated[Correction | Undo, Field(discriminator="kind")]] = []

    def standing(self) -> dict[int, Correction]:
        """Those that are not undone, by their number."""
        undone = {entry.number for entry in self.entries if isinstance(entry, Undo)}
        return {
            number: entry
            for number, entry in enumerate(self.entries)
            if not (isinstance(entry, Undo) or number in undone)
        }


def corrections_file(session: Path) -> Path:
    return session.with_name(session.name + CORRECTIONS_SUFFIX)


def read_log(file: Path) -> CorrectionLog:
    return read_document(file, CorrectionLog, _LARGEST_BYTES) if file.exists() else CorrectionLog()


def log_correction(session: Path, entry: Correction | Undo) -> None:
    log = read_log(file := corrections_file(session))
    log.entries.append(entry)
    write_document(file, log)
