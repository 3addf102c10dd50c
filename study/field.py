"""What a session in the field holds that one in the lab does not."""

from dataclasses import dataclass
from typing import Any

from study.events import Event

MESSAGES_DEVICE = "link"  # that of voice messages; other devices behind the link are `link-NAME`
LINK_DELAY_S = 6.0  # a package of the paper’s 5 s, and its way here
OWN_ACCORD = MESSAGE, REPORT = "message", "report"  # the kinds of step that a wearer makes
BASELINE_BEGUN, BORROWED_BASELINE = "baseline_begun", "borrowed_baseline"


@dataclass(frozen=True)
class Package:
    """Saved in one commit with all that it brought, so that it can land only once."""

    sender: str
    number: int
    kind: str
    digest: str
    sent_s: float  # on the sender's clock
    arrival_s: float
    offset_s: float  # added to the sender's times, it gives the session's


@dataclass(frozen=True)
class BorrowedBaseline:
    """What the scorer made of an earlier session's rest. Null stands for what is unknown."""

    session: str
    intervals: list[list[float | None]]  # the fields of `Intervals`; empty if it had too few
    features: dict[str, float]
    voice: dict[str, float]


def whole_step(
    name: str, start_s: float, end_s: float, stress: int | None = None, **fields: Any
) -> list[Event]:
    """In the field, steps overlap and come late, so each is logged in one go once it is over."""
    rating = Event(end_s, "rating", {"scale": "stress", "value": stress})
    return [
        Event(start_s, "step_start", {"name": name, **fields}),
        Event(end_s, "step_end", {"name": name, "outcome": "completed"}),
        *[rating] * (stress is not None),
    ]
