"""Fitting a package's chunks in among those that a session already has."""

from collections.abc import Iterable
from dataclasses import replace
from http import HTTPStatus
from itertools import pairwise

from study.session.linked import LinkedSession
from study.signals import Chunk, Stream
from workflows.field.link.refusal import RefusedError

MOST_STREAMS = 32
# Packages that are stamped one by one overlap a little, and are squeezed by at most this.
_GIVE_S, _GIVE_SHARE = 0.5, 0.25
_SAME_TIME_S = 1e-3


def placed(chunks: Iterable[Chunk], session: LinkedSession) -> list[Chunk]:
    """No two samples of a stream ever share a time, whatever numbers they came under."""
    by_stream: dict[tuple[str, str], list[Chunk]] = {}
    for chunk in chunks:
        by_stream.setdefault((chunk.stream.device, chunk.stream.channel), []).append(chunk)
    known = {(stream.device, stream.channel) for stream in session.streams().values()}
    if len(known | by_stream.keys()) > MOST_STREAMS:
        raise RefusedError(f"A wearer can have {MOST_STREAMS} streams at most.")
    groups = (sorted(group, key=lambda chunk: chunk.first_s) for group in by_stream.values())
    return [chunk for group in groups for chunk in _fitted(group, session)]


def _fitted(group: list[Chunk], session: LinkedSession) -> list[Chunk]:
    stream, dtype = group[0].stream, group[0].samples.dtype
    if stored := session.stored_like(stream):
        stream, dtype = session.streams()[stored[0]], stored[1]
    if any(chunk.stream != stream or chunk.samples.dtype != dtype for chunk in group):
        raise RefusedError(
            f"This device’s {stream.channel} first came with another unit, rate, scale, type or"
            " origin; keep them, or name another device.",
            HTTPStatus.CONFLICT,
        )
    if any(after.first_s <= before.last_s for before, after in pairwise(group)):
        raise RefusedError(f"Two blocks of {stream.channel} overlap in time.")
    if not stored:
        return group
    first_s, last_s = group[0].first_s, group[-1].last_s
    margin_s = stream.period_s / 2 or _SAME_TIME_S
    if not (spans := session.chunk_spans(stored[0], first_s - margin_s, last_s + margin_s)):
        return group
    give_s, step_s = min(_GIVE_S, _GIVE_SHARE * (last_s - first_s)), 2 * margin_s
    before = [end_s + step_s for _, end_s in spans if end_s + step_s <= first_s + give_s]
    after = [start_s - step_s for start_s, _ in spans if start_s - step_s >= last_s - give_s]
    if len(before) + len(after) < len(spans):
        raise _overlapping(stream)
    from_s, until_s = max(before, default=first_s), min(after, default=last_s)

    def squeezed(time_s: float) -> float:
        return from_s + (time_s - first_s) * (until_s - from_s) / (last_s - first_s)

    return [replace(c, first_s=squeezed(c.first_s), last_s=squeezed(c.last_s)) for c in group]


def _overlapping(stream: Stream) -> RefusedError:
    return RefusedError(
        f"Another package has already brought {stream.channel} for this time.", HTTPStatus.CONFLICT
    )
