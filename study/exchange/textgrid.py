"""Praat's TextGrid, in its long and its short text form."""

import re
from collections.abc import Iterator
from pathlib import Path

from study.exchange.tiers import (
    UNNAMED_SPEAKER,
    FormatError,
    Label,
    LabelTier,
    Tier,
    by_speaker,
    number,
    text_of,
)

# The long form is the short one with names between the values: skip all but texts and numbers.
_VALUE = re.compile(r'"([^"]*(?:""[^"]*)*)"|\[\d*\]|![^\n]*|(?<![\w.])([-+]?\.?\d[\w.,+-]*)')


class _Values:
    def __init__(self, text: str) -> None:
        self._text = text
        self._matches = (match for match in _VALUE.finditer(text) if match.lastindex)

    def text(self) -> str:
        return self._next(1, "a text in quotes").replace('""', '"').replace("\r\n", "\n")

    def number(self) -> float:
        return number(self._next(2, "a number")) + 0

    def count(self) -> range:
        if not (count := self.number()).is_integer():
            raise FormatError(f"{count:g} stands where a count should; save it again in Praat")
        return range(int(count))

    def _next(self, group: int, wanted: str) -> str:
        if (match := next(self._matches, None)) is None:
            raise FormatError("the text ends before its last tier does; copy or save it again")
        if match.lastindex != group:
            line = self._text.count("\n", 0, match.start()) + 1
            raise FormatError(f"{wanted} is missing; save it again in Praat", line)
        return match[group]


def read(path: Path) -> list[Tier]:
    text = text_of(path)
    if not re.match(r'\s*(File type = )?"ooTextFile[^"]*"\s*(Object class = )?"TextGrid"', text):
        raise FormatError("there is no TextGrid in text form; in Praat, use Save as text file")
    values = _Values(text)
    _ = values.text(), values.text(), values.number(), values.number()
    return [] if "<absent>" in text[:200] else [_tier(values) for _ in values.count()]


def write(path: Path, tier: LabelTier) -> None:
    end_s = max([tier.length_s, *(label.end_s for label in tier.labels)])
    tiers = by_speaker(tier.labels) or {UNNAMED_SPEAKER: []}
    span = ["xmin = 0", f"xmax = {end_s:.6f}"]
    lines = ['File type = "ooTextFile"', 'Object class = "TextGrid"', "", *span]
    lines += ["tiers? <exists>", f"size = {len(tiers)}", "item []:"]
    for index, (name, labels) in enumerate(tiers.items(), start=1):
        intervals = list(_filled(labels, end_s))
        fields = ['class = "IntervalTier"', f"name = {_quoted(name)}", *span]
        fields.append(f"intervals: size = {len(intervals)}")
        for count, (from_s, until_s, text) in enumerate(intervals, start=1):
            fields += [f"intervals [{count}]:", f"    xmin = {from_s:.6f}"]
            fields += [f"    xmax = {until_s:.6f}", f"    text = {_quoted(text)}"]
        lines += [f"    item [{index}]:", *(f"        {field}" for field in fields)]
    path.write_text("\n".join(lines) + "\n", "utf-8")


def _tier(values: _Values) -> LabelTier:
    has_intervals, name = values.text() == "IntervalTier", values.text()
    _ = values.number(), values.number()
    labels, speaker = [], re.sub(r" \(overlap \d+\)$", "", name)
    for _index in values.count():
        start_s = values.number()
        labels.append(
            Label(start_s, values.number() if has_intervals else start_s, speaker, values.text())
        )
    # An interval with no text is the gap between two labels.
    return LabelTier(name, [label for label in labels if label.text.strip() or not has_intervals])


def _filled(labels: list[Label], end_s: float) -> Iterator[tuple[float, float, str]]:
    reached_s = 0.0
    for label in [*labels, Label(end_s, end_s)]:
        if round(label.start_s, 6) > round(reached_s, 6):
            yield reached_s, label.start_s, ""
        if label.end_s > label.start_s:
            yield label.start_s, label.end_s, label.text.strip() or "turn"
        reached_s = label.end_s


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'
