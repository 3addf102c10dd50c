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

_TIME = r"-?\d+(?:[.,]\d+)?(?:[eE][-+]?\d+)?"
_ROW = re.compile(rf"\s*({_TIME})(?:[\t ]+({_TIME}))?(?:[\t ]+(.*))?")


def read(path: Path) -> list[Tier]:
    labels, strays = [], []
    for line, text in numbered_lines(text_of(path)):
        if row := _ROW.fullmatch(text):
            labels.append(Label(number(row[1]), number(row[2] or row[1]), (row[3] or "").strip()))
        elif not text.lstrip().startswith("\\"):  # the frequencies of the label above
            strays.append(line)
            if labels or text.lstrip()[0].isdigit():  # a title may stand above the labels
                break
    else:
        strays = [] if labels else strays
    if strays:
        raise FormatError(
            "there is no Audacity label (start, end and text, with tabs between); correct the"
            " line, or save a table as .csv",
            strays[-1] if labels else strays[0],
        )
    return [LabelTier("labels", labels)]


def write(path: Path, tier: LabelTier) -> None:
    names = (one_line(label.speaker) or UNNAMED_SPEAKER for label in tier.labels)
    rows = zip(tier.labels, names, strict=True)
    path.write_text("".join(f"{x.start_s:.6f}\t{x.end_s:.6f}\t{n}\n" for x, n in rows), "utf-8")
