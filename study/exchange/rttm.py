"""NIST's RTTM: who speaks when, for one recording or several."""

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


def read(path: Path) -> list[Tier]:
    tiers: dict[str, LabelTier] = {}
    lines = [(line, text.split()) for line, text in numbered_lines(text_of(path))]
    for line, fields in lines:
        if fields[0].upper() != "SPEAKER":  # comments, and rows about words or noises
            continue
        if len(fields) < 8:
            raise FormatError("a SPEAKER row has fewer than eight fields; complete it", line)
        start_s, length_s = number(fields[3], line), number(fields[4], line)
        speaker = "" if fields[7].upper() == "<NA>" else fields[7]
        tier = tiers.setdefault(fields[1], LabelTier("speakers", [], media=fields[1]))
        tier.labels.append(Label(start_s, round(start_s + length_s, 6), speaker))
    if lines and not tiers:
        raise FormatError("no row begins with SPEAKER and a space; check that it is RTTM")
    return list(tiers.values())


def write(path: Path, tier: LabelTier) -> None:
    rows = (
        f"SPEAKER {_word(tier.media)} 1 {label.start_s:.3f} {label.end_s - label.start_s:.3f}"
        f" <NA> <NA> {_word(label.speaker)} <NA> <NA>\n"
        for label in tier.labels
    )
    path.write_text("".join(rows), "utf-8")


def _word(name: str) -> str:
    return one_line(name).replace(" ", "_") or UNNAMED_SPEAKER
