"""Small parts of sentences, and of what users type."""

import re
from collections.abc import Sequence
from contextlib import suppress

from study.errors import StresslabError


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(names: Sequence[str], most: int = 12) -> str:
    shown = [*names[:most], f"{len(names) - most:,} more"] if len(names) > most else list(names)
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def minutes(seconds: float) -> str:
    whole = max(0, int(seconds))
    if whole >= 3600:
        return f"{whole // 3600}:{whole // 60 % 60:02}:{whole % 60:02}"
    return f"{whole // 60}:{whole % 60:02}"


def parse_range(text: str) -> tuple[float, float] | None:
    if not text.strip():
        return None
    try:
        low, high = (
            float(end.replace(",", ".")) for end in re.split(":|to", text.replace("−", "-"))
        )
    except ValueError:
        low = high = 0
    if not 0 < abs(high - low) < 1e7:
        raise StresslabError(f'"{text}" is not a range; write it like 0:1 or -100:100.')
    return low, high


def parse_stretch(text: str) -> tuple[float, float]:
    with suppress(StresslabError):
        if (span := parse_range(text)) and 0 <= span[0] < span[1]:
            return span
    raise StresslabError(f'"{text}" is not a stretch of seconds; write it as 0:60.')


def clock_time(time_s: float) -> str:
    """To a hundredth of a second."""
    whole_s, hundredths = divmod(round(100 * time_s), 100)
    return f"{minutes(whole_s)}.{hundredths:02}"


def parse_time(text: str) -> float:
    """Seconds, or a time like 3:05.5 or 1:03:05."""
    if not re.fullmatch(r"(\d+:){0,2}\d+([.,]\d*)?", text := text.strip()):
        raise StresslabError(f'"{text}" is not a time; write it like 3:05.5.')
    parts = reversed(text.replace(",", ".").split(":"))
    return sum(float(part) * 60**place for place, part in enumerate(parts))
