"""What a step asks of the two people at one moment, as data that any screen can show."""

from collections.abc import Generator, Sequence
from dataclasses import dataclass
from typing import ClassVar, Literal

from study.stimuli import MediaKind, StimulusFile

TIMEOUT, SHOWN, ANSWER, DIAL, SETTLED = "timeout", "shown", "answer", "dial", "settled"
LONGEST_ANSWER = 2000  # characters


@dataclass(frozen=True)
class Ink:
    name: str
    colour: str  # #rrggbb


@dataclass(frozen=True)
class Message:
    title: str = ""
    text: str = ""
    continues: bool = False  # the participant goes on by answering with no value
    keys: tuple[Ink, ...] = ()

    def texts(self) -> list[str]:
        return [self.title, self.text, *(ink.name for ink in self.keys)]


@dataclass(frozen=True)
class Stimulus:
    """A word in an ink, or a plain patch if `word` is empty. With no ink, the word is feedback."""

    word: str
    ink: Ink | None = None
    keys: tuple[Ink, ...] = ()  # if given, the participant answers with one of these, by its name

    def texts(self) -> list[str]:
        return [self.word, *(ink.name for ink in self.keys)]


@dataclass(frozen=True)
class Scale:
    """A 0-100 rating. The answer is a whole number, or None for a skip."""

    name: str
    question: str
    low: str
    high: str
    options: ClassVar[Sequence[int]] = range(101)

    def texts(self) -> list[str]:
        return [self.question, self.low, self.high]


@dataclass(frozen=True)
class Choice:
    """The answer is one of the options: words, or the points of a scale. None is a skip."""

    name: str
    question: str
    options: tuple[str, ...] | tuple[int, ...]
    low: str = ""
    high: str = ""
    manikin: str = ""  # valence, arousal or dominance: each point is drawn as a figure

    def texts(self) -> list[str]:
        words = [option for option in self.options if isinstance(option, str)]
        return [self.question, *(words or [self.low, self.high])]


@dataclass(frozen=True)
class Typing:
    """The answer is whatever they type, or None for a skip."""

    name: str
    question: str

    def texts(self) -> list[str]:
        return [self.question]


@dataclass(frozen=True)
class Media:
    kind: MediaKind
    name: str
    file: StimulusFile | None  # None where it is missing, as in a preview
    showing: str  # tells two showings of one file apart
    dial: Scale | None = None

    def texts(self) -> list[str]:
        return self.dial.texts() if self.dial else []


Asking = Scale | Choice | Typing
Display = Message | Stimulus | Media | Asking


@dataclass(frozen=True)
class Checklist:
    """The reply's value says whether any of the items applies."""

    items: tuple[str, ...]


@dataclass(frozen=True)
class Temperature:
    """The reply's value is a `Water`."""

    target_c: float
    tolerance_c: float
    with_setup: bool = False  # also ask which hand, and whether the water is stirred

    def accepts(self, temperature_c: float) -> bool:
        return round(abs(temperature_c - self.target_c), 6) <= self.tolerance_c


@dataclass(frozen=True)
class Water:
    temperature_c: float
    hand: str | None = None
    circulated: bool | None = None


@dataclass(frozen=True)
class Action:
    """Something the supervisor can do. Each role has one key; `next` is the obvious one."""

    name: str
    label: str
    role: Literal["next", "right", "wrong", "other"] = "next"


SKIP_THE_REST = Action("skip_the_rest", "Skip the other questions", "other")


@dataclass(frozen=True)
class Prompt:
    """Only `display` reaches the participant."""

    display: Display = Message()
    say: str = ""
    hint: str = ""
    expected: str = ""
    actions: tuple[Action, ...] = ()
    form: Checklist | Temperature | None = None
    until_s: float | None = None  # on the protocol's clock, which stands still in a pause
    needs_screen: bool = False  # whether the participant must be able to see the display
    wants_onset: bool = False  # reply with SHOWN as soon as the display is on the screen
    onset_at_s: float | None = None  # the display is drawn at once, but held back until then
    waits_for_body: bool = False  # reply with SETTLED once the body has
    failure: str = ""  # what the supervisor must mend; the engine pauses for it
    mood: Literal["plain", "check", "alarm", "emergency", "debrief"] = "plain"
    usual_s: float | None = None  # how long people take to reply; None if they just wait

    @property
    def takes_participant_keys(self) -> bool:
        if isinstance(self.display, Message):
            return self.display.continues
        if isinstance(self.display, Media):
            return self.display.dial is not None
        return isinstance(self.display, Asking) or bool(self.display.keys)


@dataclass(frozen=True)
class Reply:
    action: str
    value: object
    time_s: float  # on the protocol's clock
    interrupted: bool = False  # the prompt was paused at some point


Script = Generator[Prompt, Reply]
