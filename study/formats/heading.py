"""Finding the line that names a table's columns, below any titles and notes."""

import csv
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from study.formats.channels import Label

_HEADER_WITHIN_LINES = 100
_TIME_NAMES = {"time", "t", "timestamp", "elapsedtime", "elapsed", "datetime", "seconds", "times"}
_TIME_NAMES |= {"timestamps", "sec", "ms", "milliseconds", "unixtime", "clocktime"}
_UNIT = re.compile(r"(?!(?i:nan?|n/a|null)\b)([\[(]?(-|[A-Za-zµμ°%/^²³:.]{1,14}[23]?)[\])]? *)?")
_VALUE = re.compile(r"(?i)\s*([-+−]?[.,]?\d[-+\d\s.,:/'’etz]*([ap]m)?|nan?|n/a|null)\s*")
_SURE_DECIMAL_COMMA = re.compile(r"\b0,\d|\d,(\d\d?|\d{4,})\b")
_SPACES = r"\s+"


@dataclass(frozen=True)
class Heading:
    lines: int  # how many stand above the first row of values
    separator: str
    labels: list[Label]
    decimal_comma: bool = False

    @property
    def time_index(self) -> int | None:
        return next((i for i, label in enumerate(self.labels) if label.name in _TIME_NAMES), None)

    @property
    def names_a_channel(self) -> bool:
        return any(label.channel for label in self.labels)


def find_heading(filled: dict[int, str]) -> Heading | None:
    """None if these first lines of a file are not those of a table of numbers."""
    spaced = _is_spaced(list(filled.values()))
    split = {number: split_cells(line, spaced) for number, line in filled.items()}
    values = {n: [bool(_VALUE.fullmatch(c)) for c in cells if c] for n, (_, cells) in split.items()}
    named = [
        Heading(number, separator, [Label.parse(cell) for cell in cells])
        for number, (separator, cells) in split.items()
        if number <= _HEADER_WITHIN_LINES and not all(values[number])
    ]
    plain = [heading for heading in named if not any(values[heading.lines])]
    candidates = (
        *(h for h in named if h.names_a_channel and h.time_index is not None),
        *(h for h in plain if h.time_index is not None and len(h.labels) > 1),
        *(h for h in reversed(plain) if h.names_a_channel),  # a title may name a channel too
    )
    for heading in candidates:
        below = [any(row) for number, row in values.items() if number > heading.lines]
        if 2 * sum(below) >= max(1, len(below) - 1) or (not below and len(filled) < 5):
            return _completed(heading, filled)
    # With no name to go by, only rows that are nothing but numbers make a recording.
    above = named[-1].lines if named else 0
    rows = [number for number in filled if number > above]
    if len(rows) < 2 or named != plain or not all(all(values[number]) for number in rows):
        return None
    separator, cells = split[rows[0]]
    if named and len(named[-1].labels) >= len(list(filter(None, cells))):
        return _completed(named[-1], filled)
    return _completed(Heading(above, separator, [Label.parse("")] * len(cells)), filled)


def _is_spaced(lines: Sequence[str]) -> bool:
    rows = [line.split() for line in lines[-2:]]
    return all(
        len(row) > 1 and all(re.fullmatch(r"[-+\d.eE]+", c) for c in row) for row in rows
    ) and ("\t" not in "".join(lines[-2:]))


def split_cells(line: str, spaced: bool = False) -> tuple[str, list[str]]:
    # A semicolon wins a tie, so that a lone column may hold decimal commas.
    splits = {m: next(csv.reader([line], delimiter=m, skipinitialspace=True)) for m in ";\t,|"}
    if spaced:
        splits[_SPACES] = line.lstrip("# ").split()
    return max(splits.items(), key=lambda split: len(split[1]))


def _completed(heading: Heading, filled: dict[int, str]) -> Heading:
    below = {number: line for number, line in filled.items() if number > heading.lines}
    text, separator = "\n".join(below.values()), heading.separator
    commas = (
        separator != "," and _SURE_DECIMAL_COMMA.search(text) and not re.search(r"\d\.\d", text)
    )
    heading = replace(heading, decimal_comma=bool(commas))
    if not below:
        return heading
    # Some programs put the units in a row of their own, under the names.
    number, line = next(iter(below.items()))
    units = split_cells(line, separator == _SPACES)[1]
    if not all(_UNIT.fullmatch(unit) for unit in units):
        return heading
    labels = [
        replace(label, unit=label.unit or unit.strip("[]() -"))
        for label, unit in zip(heading.labels, units + [""] * len(heading.labels), strict=False)
    ]
    return replace(heading, lines=number, labels=labels)
