"""NOVA's pair of files, `X.annotation` for the header and `X.annotation~` for the rows."""

import re
import struct
from collections.abc import Iterator, Sequence
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement

import numpy as np

from study.annotation.trace import FRAME_S, Trace
from study.exchange.tiers import (
    LARGEST_FILE_BYTES,
    UNNAMED_SPEAKER,
    FormatError,
    Label,
    LabelTier,
    Tier,
    TraceTier,
    number,
    numbered_lines,
    one_line,
    rounded,
    text_of,
    write_xml,
    xml_root,
)
from study.signals import Floats
from study.text import as_text, decoded, read_bytes

_CONTINUOUS = np.dtype([("score", "<f4"), ("confidence", "<f4")])
_DISCRETE = np.dtype([("start", "<f8"), ("end", "<f8"), ("id", "<i4"), ("confidence", "<f4")])
_FREE_START = struct.Struct("<ddI")


def read(path: Path) -> list[Tier]:
    header = path.with_name(path.name.removesuffix("~"))
    if not header.is_file():
        raise FormatError(f"there are only rows; put their header, {header.name}, beside it")
    # NOVA writes an & in a name as it stands.
    root = xml_root(re.sub(r"&(?!#?\w+;)", "&amp;", text_of(header)), "annotation")
    info, meta, scheme = (next(root.iter(t), Element(t)) for t in ("info", "meta", "scheme"))
    binary, kind = info.get("ftype", "ASCII") != "ASCII", scheme.get("type", "FREE").upper()
    name, role, rater = scheme.get("name", ""), meta.get("role", ""), meta.get("annotator", "")
    if kind not in ("CONTINUOUS", "DISCRETE", "FREE"):
        raise FormatError(f"the scheme is of type {kind}, which marks a picture; give another file")
    content = _rows_of(header, promised=number(info.get("size", "0")))
    if kind == "CONTINUOUS":
        if not 0 < (rate_hz := number(scheme.get("sr"))) <= 10_000:
            raise FormatError("the scheme’s rate, sr, is not between 0 and 10,000; correct it")
        trace = Trace.of_frames(_scores(content, binary), 1 / rate_hz)
        ends = number(scheme.get("min")), number(scheme.get("max"))
        rater = "" if rater.lower() == "unknown" else rater
        return [TraceTier(name, trace, rater, ends, speaker=role)]
    if kind == "FREE":
        rows = _binary_texts(content) if binary else _ascii_texts(content)
        return [LabelTier(name, [Label(start, end, role, text) for start, end, text in rows])]
    classes = {number(item.get("id")): item.get("name", "") for item in scheme.iter("item")}
    spans = _records(content, _DISCRETE).tolist() if binary else _ascii_numbers(content, 3)
    # Any id outside the scheme is NOVA's built-in class for what fits no other.
    return [LabelTier(name, [Label(s[0], s[1], classes.get(s[2], "GARBAGE")) for s in spans])]


def write_labels(path: Path, tier: LabelTier, *, binary: bool) -> None:
    speakers = {name: i for i, name in enumerate(dict.fromkeys(x.speaker for x in tier.labels))}
    scheme = Element("scheme", name=tier.name, type="DISCRETE", color="#FFFFFFFF")
    for speaker, index in speakers.items():
        name = one_line(speaker) or UNNAMED_SPEAKER
        SubElement(scheme, "item", name=name, id=str(index), color="#FF2563D9")
    rows = [(x.start_s, x.end_s, speakers[x.speaker], 1) for x in tier.labels]
    lines = [f"{start:.6f};{end:.6f};{index};1" for start, end, index, _ in rows]
    _write_pair(path, scheme, {}, np.array(rows, _DISCRETE) if binary else lines)


def write_trace(path: Path, tier: TraceTier, *, binary: bool) -> None:
    assert tier.ends
    low, high = rounded(np.array(tier.ends))
    name, rate_hz = one_line(tier.name), f"{1 / FRAME_S:g}"
    scheme = Element("scheme", name=name, type="CONTINUOUS", sr=rate_hz, min=low, max=high)
    meta = {"role": one_line(tier.speaker), "annotator": one_line(tier.rater)}
    scores = tier.trace.all_frames()
    if binary:
        _write_pair(path, scheme, meta, np.rec.fromarrays([scores, scores == scores], _CONTINUOUS))
    else:
        _write_pair(path, scheme, meta, _score_lines(scores))


def write_labels_csv(path: Path, tier: LabelTier) -> None:
    names = (one_line(label.speaker.replace(";", ",")) or UNNAMED_SPEAKER for label in tier.labels)
    rows = zip(tier.labels, map(as_text, names), strict=True)
    _write_lines(path, [f"{x.start_s:.6f};{x.end_s:.6f};{name};1" for x, name in rows])


def write_trace_csv(path: Path, tier: TraceTier) -> None:
    lines = _score_lines(tier.trace.all_frames())
    _write_lines(path, [f"{index * FRAME_S:.2f};{line}" for index, line in enumerate(lines)])


def _rows_of(header: Path, promised: float) -> bytes:
    rows = header.with_name(f"{header.name}~")
    if rows.is_file():
        return read_bytes(rows, LARGEST_FILE_BYTES)
    if promised:
        raise FormatError(
            f"there is only a header: its {promised:g} rows are in {rows.name}, which is missing;"
            " copy that file too"
        )
    return b""


def _records(content: bytes, record: np.dtype[np.void]) -> np.ndarray:
    if len(content) % record.itemsize:
        raise FormatError("the binary rows end in the middle of one; copy or save them again")
    return np.frombuffer(content, record)


def _scores(content: bytes, binary: bool) -> Floats:
    if binary:  # by way of text, so that 0.1 comes back as 0.1
        return _records(content, _CONTINUOUS)["score"].astype(str).astype(np.float64)
    return np.array([row[0] for row in _ascii_numbers(content, 1)], np.float64)


def _ascii_rows(content: bytes, least_fields: int) -> Iterator[tuple[int, list[str]]]:
    for line, text in numbered_lines(decoded(content)):
        if len(fields := text.split(";")) < least_fields:
            raise FormatError("a row of the ~ file has too few fields; correct it", line)
        yield line, fields


def _ascii_numbers(content: bytes, count: int) -> list[list[float]]:
    rows = _ascii_rows(content, count)
    return [[number(field, line) for field in fields[:count]] for line, fields in rows]


def _ascii_texts(content: bytes) -> Iterator[tuple[float, float, str]]:
    """Nothing is quoted, so the text is whatever stands between the times and the confidence."""
    for line, (start, end, *rest) in _ascii_rows(content, 3):
        while len(rest) > 1 and (not rest[-1].strip() or rest[-1].startswith("color=")):
            rest.pop()
        yield number(start, line), number(end, line), ";".join(rest[:-1] or rest)


def _binary_texts(content: bytes) -> Iterator[tuple[float, float, str]]:
    """NOVA gives a text's length in UTF-16 characters, though it writes the text as UTF-8."""
    place = 0
    while place < len(content):
        if place + _FREE_START.size + 4 > len(content):
            raise FormatError("the binary rows end in the middle of one; copy or save them again")
        start_s, end_s, length = _FREE_START.unpack_from(content, place)
        place += _FREE_START.size
        ahead = content[place : place + 3 * length].decode("utf-8", "replace")
        text = ahead.encode("utf-16-le")[: 2 * length].decode("utf-16-le", "replace")
        place += len(text.encode()) + 4
        yield start_s, end_s, text


def _score_lines(scores: Floats) -> list[str]:
    return [f"{score};{int(score != 'NaN')}" for score in rounded(scores)]


def _write_pair(
    path: Path, scheme: Element, meta: dict[str, str], rows: np.ndarray | Sequence[str]
) -> None:
    root, rows_path = Element("annotation", {"ssi-v": "3"}), path.with_name(f"{path.name}~")
    binary = isinstance(rows, np.ndarray)
    SubElement(root, "info", ftype="BINARY" if binary else "ASCII", size=str(len(rows)))
    SubElement(root, "meta", meta)
    root.append(scheme)
    write_xml(path, root, "us-ascii")
    if isinstance(rows, np.ndarray):
        rows_path.write_bytes(rows.tobytes())
    else:
        _write_lines(rows_path, rows)


def _write_lines(path: Path, lines: Sequence[str]) -> None:
    path.write_text("".join(f"{line}\n" for line in lines), "utf-8", newline="\r\n")
