"""ELAN's `.eaf`."""

from datetime import UTC, datetime
from pathlib import Path
from urllib.parse import quote, unquote
from xml.etree.ElementTree import Element, SubElement

import numpy as np

from study.exchange.tiers import (
    FormatError,
    Label,
    LabelTier,
    Tier,
    by_speaker,
    media_name,
    number,
    one_line,
    text_of,
    write_xml,
    xml_root,
)
from study.signals import Span

_DOCUMENT = {
    "AUTHOR": "",
    "FORMAT": "2.8",
    "VERSION": "2.8",
    "xmlns:xsi": "http://www.w3.org/2001/XMLSchema-instance",
    "xsi:noNamespaceSchemaLocation": "http://www.mpi.nl/tools/elan/EAFv2.8.xsd",
}


def read(path: Path) -> list[Tier]:
    root = xml_root(text_of(path), "ANNOTATION_DOCUMENT")
    medium = next(root.iter("MEDIA_DESCRIPTOR"), Element("none"))
    media, spans = media_name(unquote(medium.get("MEDIA_URL", ""))), _spans(root)
    tiers: list[Tier] = []
    for tier in root.iter("TIER"):
        name = tier.get("TIER_ID", "")
        labels = [
            Label(
                *spans[annotation.get("ANNOTATION_ID")],
                tier.get("PARTICIPANT") or name,
                annotation.findtext("ANNOTATION_VALUE", ""),
            )
            for annotation in tier.iterfind("ANNOTATION/*")
        ]
        tiers.append(LabelTier(name, labels, media, dependent="PARENT_REF" in tier.attrib))
    return tiers


def write(path: Path, tier: LabelTier) -> None:
    root = Element(
        "ANNOTATION_DOCUMENT", _DOCUMENT, DATE=datetime.now(UTC).isoformat("T", "seconds")
    )
    header = SubElement(root, "HEADER", MEDIA_FILE="", TIME_UNITS="milliseconds")
    sound = f"{quote(tier.media)}.wav"
    location = {"MEDIA_URL": f"file:///{sound}", "RELATIVE_MEDIA_URL": f"./{sound}"}
    SubElement(header, "MEDIA_DESCRIPTOR", location, MIME_TYPE="audio/x-wav")
    order = SubElement(root, "TIME_ORDER")
    times_ms = sorted({round(1000 * time_s) for label in tier.labels for time_s in label[:2]})
    # Each use of a time has a slot of its own, so that dragging one turn moves no other.
    slots: dict[int, list[str]] = {time_ms: [] for time_ms in times_ms}

    def slot(time_s: float) -> str:
        users = slots[time_ms := round(1000 * time_s)]
        users.append(f"ts{time_ms}_{len(users)}")
        return users[-1]

    count = 0
    for name, labels in by_speaker(tier.labels).items():
        who = {"TIER_ID": one_line(name), "PARTICIPANT": one_line(labels[0].speaker)}
        element = SubElement(root, "TIER", who, LINGUISTIC_TYPE_REF="turn")
        for label in labels:
            count += 1
            refs = {"TIME_SLOT_REF1": slot(label.start_s), "TIME_SLOT_REF2": slot(label.end_s)}
            wrapper = SubElement(element, "ANNOTATION")
            aligned = SubElement(wrapper, "ALIGNABLE_ANNOTATION", refs, ANNOTATION_ID=f"a{count}")
            SubElement(aligned, "ANNOTATION_VALUE").text = one_line(label.text)
    for time_ms, names in slots.items():
        for name in names:
            SubElement(order, "TIME_SLOT", TIME_SLOT_ID=name, TIME_VALUE=str(time_ms))
    SubElement(root, "LINGUISTIC_TYPE", LINGUISTIC_TYPE_ID="turn", TIME_ALIGNABLE="true")
    write_xml(path, root, "UTF-8")


def _spans(root: Element) -> dict[str | None, Span]:
    """Every annotation's start and end, by its id."""
    slots = {s.get("TIME_SLOT_ID"): s.get("TIME_VALUE") for s in root.iter("TIME_SLOT")}
    spans: dict[str | None, Span] = {}
    parents = {a.get("ANNOTATION_ID"): a.get("ANNOTATION_REF") for a in root.iter("REF_ANNOTATION")}
    try:
        for tier in root.iter("TIER"):
            aligned = list(tier.iter("ALIGNABLE_ANNOTATION"))
            times_s = _times_s([a.get(f"TIME_SLOT_REF{n}") for a in aligned for n in (1, 2)], slots)
            for annotation in aligned:
                start_s, end_s = (times_s[annotation.get(f"TIME_SLOT_REF{n}")] for n in (1, 2))
                spans[annotation.get("ANNOTATION_ID")] = start_s, end_s
        while parents:
            chain = list(parents.popitem())
            while chain[-1] not in spans:
                chain.append(parents.pop(chain[-1]))
            spans |= dict.fromkeys(chain, spans[chain[-1]])
    except KeyError as error:
        raise FormatError(
            f"an annotation refers to {error}, which has no time; save it again in ELAN"
        ) from error
    return spans


def _times_s(
    used: list[str | None], slots: dict[str | None, str | None]
) -> dict[str | None, float]:
    """For the slots of one tier. Those with no time lie evenly between their neighbours."""
    used = list(dict.fromkeys(used))
    known = [index for index, slot in enumerate(used) if slots[slot]]
    known_s = [number(slots[used[index]]) / 1000 for index in known]
    return (
        dict(zip(used, np.interp(range(len(used)), known, known_s).tolist(), strict=True))
        if known
        else {}
    )
