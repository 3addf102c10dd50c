"""Telling from a file's name, however it was typed, which recording and which rater it is for."""

import itertools
import re
import unicodedata
from collections.abc import Iterable, Sequence
from pathlib import Path

from study.annotation.records import Track
from study.errors import StresslabError


def words_of(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", name))


def key_of(words: Sequence[str]) -> str:
    """The same for `Call01`, `call_1` and `CALL 001`."""
    parts = re.findall(r"\d+|[^\d ]+", " ".join(words).casefold())
    return "".join(f"<{part.lstrip('0')}>" if part.isdigit() else part for part in parts)


class TrackNames:
    def __init__(self, tracks: Iterable[Track]) -> None:
        self._by_key: dict[str, dict[str, Track]] = {}
        self._exact: dict[str, Track] = {}
        for track in tracks:
            self.note(track)

    def note(self, track: Track) -> None:
        self._exact[track.name] = track
        self._by_key.setdefault(key_of(words_of(track.name)), {})[track.id] = track

    def called(self, name: str) -> Track | None:
        return self._exact.get(name) or self._with_words(words_of(name))

    def unused(self, name: str) -> str:
        choices = (f"{name} ({count})" if count > 1 else name for count in itertools.count(1))
        return next(c for c in choices if key_of(words_of(c)) not in self._by_key)

    def named_in(self, path: Path) -> tuple[Track | None, list[str]]:
        """The recording that the file or its folder is named for, and the name's other words."""
        words = words_of(path.stem)
        for length in range(len(words), 0, -1):
            found = {
                track.id: (track, words[:first] + words[first + length :])
                for first in range(len(words) - length + 1)
                # In `call_1_2`, the 2 may well be part of another recording's name.
                if not "".join(words[first + length :][:1]).isdigit()
                and (track := self._with_words(words[first : first + length]))
            }
            if len(found) > 1:
                raise _ambiguous(path.name, (track for track, _ in found.values()))
            if found:
                return found.popitem()[1]
        return self.called(path.absolute().parent.name), words

    def _with_words(self, words: Sequence[str]) -> Track | None:
        tracks = self._by_key.get(key_of(words), {}) if words else {}
        if len(tracks) > 1:
            raise _ambiguous(" ".join(words), tracks.values())
        return next(iter(tracks.values()), None)


def _ambiguous(name: str, tracks: Iterable[Track]) -> StresslabError:
    return StresslabError(f"{name} could be for {' or '.join(t.name for t in tracks)}; rename it.")
