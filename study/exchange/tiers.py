"""What every annotation format comes down to: labelled stretches, and continuous traces."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath
from typing import NamedTuple
from xml.etree import ElementTree

import numpy as np

from study.annotation.trace import Trace
from study.signals import Floats, Span
from study.text import decoded, read_bytes

LARGEST_FILE_BYTES = 200_000_000
LATEST_TIME_S = 24 * 3600
UNNAMED_SPEAKER = "speech"
UNNAMED_ENDS = "Lowest", "Highest"
MERGED_RATERS = "plain_mean", "corrected_mean"  # exported beside the raters, and never read as one


class FormatError(ValueError):
    """Says what is wrong with a file and how to fix it, to follow "In FILE, "."""

    def __init__(self, problem: str, line: int | None = None) -> None:
        super().__init__(problem)
        self.line = line


class Label(NamedTuple):
    start_s: float
    end_s: float  # the same as the start, for a point
    speaker: str = ""
    text: str = ""


@dataclass(frozen=True)
class LabelTier:
    name: str
    labels: list[Label]
    media: str = ""  # the recording's name, where the file gives it
    dependent: bool = False  # it only subdivides another tier
    length_s: float = 0.0  # of the recording, where it is known


@dataclass(frozen=True)
class TraceTier:
    name: str  # of what was rated
    trace: Trace
    rater: str = ""
    ends: Span | None = None  # the scale's lowest and highest value
    end_labels: tuple[str, str] = UNNAMED_ENDS
    media: str = ""
    speaker: str = ""


Tier = LabelTier | TraceTier


def check(tier: Tier) -> None:
    if isinstance(tier, LabelTier):
        times_s = np.array([label[:2] for label in tier.labels], float).reshape(-1, 2)
        for start_s, end_s in times_s[times_s[:, 1] < times_s[:, 0]]:
            raise FormatError(f"a label at {start_s:g} s ends earlier, at {end_s:g} s; correct it")
    else:
        times_s = tier.trace.times_s
        if tier.ends and not -1e6 <= tier.ends[0] < tier.ends[1] <= 1e6:
            raise FormatError("the scale’s minimum is not a number under its maximum; correct it")
        if np.isinf(tier.trace.values).any():
            raise FormatError("a rating is infinite; correct or empty it")
    for time_s in times_s[~((times_s > -1) & (times_s <= LATEST_TIME_S))]:
        raise FormatError(f"the time {time_s:g} s is not within 24 hours of the start; check it")


def text_of(path: Path) -> str:
    return decoded(read_bytes(path, LARGEST_FILE_BYTES))


def numbered_lines(text: str) -> Iterator[tuple[int, str]]:
    """Those with something on them."""
    lines = text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
    return ((number, line) for number, line in enumerate(lines, start=1) if line.strip())


def number(text: str | None, line: int | None = None) -> float:
    try:
        return float((text or "").replace(",", ".").replace("−", "-"))
    except ValueError as error:
        shown = (text or "").strip()[:40]
        raise FormatError(f'"{shown}" stands where a number should; correct it', line) from error


def xml_root(text: str, tag: str) -> ElementTree.Element:
    if "<!DOCTYPE" in text:
        raise FormatError("there is a DOCTYPE, which this format never has; export it again")
    try:
        root = ElementTree.fromstring(text.strip())
    except ElementTree.ParseError as error:
        raise FormatError(f"the XML is broken ({error}); export it again") from error
    if root.tag != tag:
        raise FormatError(f"the XML is not <{tag}>, so this is another kind of file; check it")
    return root


def write_xml(path: Path, root: ElementTree.Element, encoding: str) -> None:
    ElementTree.indent(root, "    ")
    ElementTree.ElementTree(root).write(path, encoding, xml_declaration=True)


def media_name(location: str) -> str:
    """A file's name without its folders and ending, whichever system wrote it."""
    return PureWindowsPath(location.strip()).stem


def one_line(text: str) -> str:
    return " ".join("".join(c if c.isprintable() else " " for c in text).split())


def by_speaker(labels: Iterable[Label]) -> dict[str, list[Label]]:
    """Tiers for formats in which labels cannot overlap. One that would goes to a further tier."""
    tiers: dict[str, list[Label]] = {}
    for label in sorted(labels):
        name = first_name = label.speaker or UNNAMED_SPEAKER
        count = 1
        while name in tiers and tiers[name][-1].end_s > label.start_s:
            count += 1
            name = f"{first_name} (overlap {count - 1})"
        tiers.setdefault(name, []).append(label)
    return tiers


def rounded(values: Floats) -> list[str]:
    return ["NaN" if math.isnan(v) else f"{v + 0:.10g}" for v in values.tolist()]
