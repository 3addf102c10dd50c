"""Audacity's label track: start, end and text. The text is taken to name the speaker."""

import re
from pathlib import Path

from study.exchange.tiers import (
    UNNAMED_SPEAKER,
    FormatError,
    Label,
    LabelTier,
    Tier,
    number,
    numbered_lines,
    one_line,
    text_of,
)

_TIME = r'"?(-?\d+(?:[.,]\d+)?(?:[eE][-+]?\d+)?)"?'
_ROW = re.compile(rf"{_TIME}(?:[\t ]+{_TIME})?(?:[\t ]+(.*))?")
_MEANT_AS_ROW = re.compile(r'[ "]*\d|.*\t\d')


def read(path: Path) -> list[Tier]:
    # A line that begins with a backslash holds the frequencies of the label above.
    lines = [(n, text) for n, text in numbered_lines(text_of(path)) if text.lstrip()[0] != "\\"]
    first = next((i for i, (_, text) in enumerate(lines) if _MEANT_AS_ROW.match(text)), 0)
    labels = []
    for line, text in lines[first:]:  # a title may stand above the labels
        if not (row := _ROW.fullmatch(text.strip(" ").rstrip())):
            raise FormatError(
                "there is no Audacity label (start, end and text, with tabs between); correct the"
                " line, or save a table as .csv",
                line,
            )
        speaker = re.sub(r'^"([^"]*)"$', r"\1", row[3] or "")
        labels.append(Label(number(row[1]), number(row[2] or row[1]), speaker))
    return [LabelTier("labels", labels)]


def write(path: Path, tier: LabelTier) -> None:
    names = (one_line(label.speaker) or UNNAMED_SPEAKER for label in tier.labels)
    rows = zip(tier.labels, names, strict=True)
    path.write_text("".join(f"{x.start_s:.6f}\t{x.end_s:.6f}\t{n}\n" for x, n in rows), "utf-8")
