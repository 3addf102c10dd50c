"""What an annotation project is made of."""

import hashlib
import secrets
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Annotated, NamedTuple, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from study.participant import codes_in, is_telling
from study.signals import SIMULATED

GUIDELINES = """\
You will hear short turns of speech. While each one plays, move the dial to show how stressed the \
speaker sounds at that moment.

Judge the voice, not the words: its pitch, pace, loudness, trembling and hesitation.

There are no right answers. Use the whole scale, and go by your first impression.

Flag a turn that has no speech, that you cannot hear well, or that gives away who someone is."""

BY_HAND = "by hand"
IDENTIFIES = "Identifies someone"  # the flag that holds a turn back
LONGEST_GUIDELINES = 20_000
SHORTEST_TURN_S = 0.2
LONGEST_TURN_S = 30 * 60

_Words = Annotated[str, Field(max_length=60)]
_End = Annotated[float, Field(ge=-1e6, le=1e6)]


def new_id() -> str:
    """Random, so that an id in a pack says nothing, and two computers never make the same one."""
    return secrets.token_hex(8)


class Scale(BaseModel):
    model_config = ConfigDict(frozen=True)

    name: _Words = "stress"
    low: _End = 0
    high: _End = 100
    low_label: _Words = "Not stressed at all"
    high_label: _Words = "Extremely stressed"

    @model_validator(mode="after")
    def _rises(self) -> Self:
        if self.low >= self.high:
            raise ValueError("the lowest value must be under the highest")
        return self

    @property
    def width(self) -> float:
        return self.high - self.low

    def at(self, share: float) -> float:
        return self.low + share * self.width

    def show(self, value: float) -> str:
        decimals = 0 if self.width >= 50 else 1 if self.width >= 5 else 2
        return f"{round(value, decimals) + 0:.{decimals}f}"


class Brief(BaseModel):
    """All that an annotator is told."""

    scale: Scale = Scale()
    guidelines: Annotated[str, Field(max_length=LONGEST_GUIDELINES)] = GUIDELINES


class Plan(BaseModel):
    brief: Brief = Brief()
    ratings_per_turn: Annotated[int, Field(ge=1, le=50)] = 3
    typical_lag_s: Annotated[float, Field(ge=0, le=3)] = 0.8


class Track(NamedTuple):
    """A recording to be cut into turns: a sound file, or one step of a session."""

    id: str
    name: str
    length_s: float
    channels: int = 0  # one for each speaker of a call; 0 while only its annotations are here
    fingerprint: str = ""
    personal: bool = False  # its turns wait for a review
    participant: str = ""
    session: str = ""
    step: str = ""
    session_start_s: float = 0.0
    folder: str = ""  # the names that it came with, which its annotation files are likely to share
    stem: str = ""

    @property
    def simulated(self) -> bool:
        return self.stem.endswith(SIMULATED)


def codes_of(track: Track, speaker: str, is_code: Callable[[str], bool]) -> set[str]:
    """Whose voice it may be, in lower case. Sound that is not from a session goes by its names."""
    if track.participant:
        return {track.participant.casefold()}
    speaker, folder = speaker.casefold(), track.folder.casefold()
    if is_telling(speaker) and is_code(speaker):
        return {speaker}
    named = codes_in(track.name, is_code) | codes_in(track.stem, is_code)
    return named or ({folder} if is_telling(folder) and is_code(folder) else set())


class Turn(NamedTuple):
    """A turn's id stands for its stretch of sound, so a turn with other times gets another id."""

    id: str
    track: str
    start_s: float
    end_s: float
    channel: int = 0
    speaker: str = ""
    text: str = ""
    withheld: bool = False
    dropped: bool = False
    source: str = ""  # the file that it came from, BY_HAND, or nothing if it was detected
    extra_ratings: int = 0

    @property
    def length_s(self) -> float:
        return self.end_s - self.start_s

    @property
    def in_use(self) -> bool:
        return not (self.withheld or self.dropped)

    def overlap_s(self, other: Turn) -> float:
        shared_s = min(self.end_s, other.end_s) - max(self.start_s, other.start_s)
        return max(0.0, shared_s) if self.channel == other.channel else 0.0


@dataclass(frozen=True)
class Annotator:
    name: str
    active: bool = True  # is given turns
    id: str = field(default_factory=new_id)

    @property
    def practice_job(self) -> str:
        return f"practice-{self.id}"


class Job(NamedTuple):
    """One turn, given to one annotator."""

    id: str
    annotator: str
    turn: str
    position: int
    repeat: bool = False
    packed: bool = False
    begun: bool = False
    done: bool = False

    @property
    def settled(self) -> bool:
        """It can no longer be given to someone else, nor its turn be cut differently."""
        return self.begun or self.packed


def new_job(annotator_id: str, turn_id: str, position: int, *, repeat: bool = False) -> Job:
    """Its id is always the same, so that a job that is taken away and given back stays one job.

    A turn's id never leaves the study, so the job's still says nothing to an annotator.
    """
    token = hashlib.sha256(f"{annotator_id}{turn_id}{repeat:d}".encode()).hexdigest()[:16]
    return Job(token, annotator_id, turn_id, position, repeat)
