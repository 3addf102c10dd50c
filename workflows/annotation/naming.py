"""Telling from a file's name, however it was typed, which recording it is for."""

import itertools
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

from study.annotation.records import Track
from workflows.annotation.import_report import HintNeededError

_NUMBERS_A_PERSON = {"rater", "annotator", "ann", "coder", "r"}


def words_of(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", name))


def key_of(name: str) -> str:
    """The same for `Call01`, `call_1` and `CALL 001`."""
    parts = re.findall(r"\d+|[^\d ]+", " ".join(words_of(name)).casefold())
    return "".join(f"<{part.lstrip('0')}>" if part.isdigit() else part for part in parts) or name


class TrackNames:
    """A recording is known by its name here, and by the name of the file that it came from."""

    def __init__(self, tracks: Iterable[Track]) -> None:
        self._by_key: dict[str, dict[str, Track]] = defaultdict(dict)
        self._by_folder: dict[str, dict[str, Track]] = defaultdict(dict)
        self.exactly: dict[str, Track] = {}
        for track in tracks:
            self.note(track)

    def note(self, track: Track) -> None:
        self.exactly[track.name] = self._by_folder[track.folder][track.id] = track
        for name in filter(None, {track.name, track.stem}):
            self._by_key[key_of(name)][track.id] = track

    def soundless(self, name: str) -> Track | None:
        return next((t for t in self._by_key[key_of(name)].values() if not t.fingerprint), None)

    def unused(self, name: str, folder: str) -> str:
        numbered = (f"{name} ({count})" for count in itertools.count(2))
        choices = itertools.chain([name, f"{folder}_{name}"], numbered)
        return next(choice for choice in choices if not self._by_key[key_of(choice)])

    def called(self, name: str, path: Path) -> Track | None:
        """Of several, the one that lay beside this file."""
        return _one(self._by_key[key_of(name)].values(), path)

    def named_in(self, path: Path, role: str = "") -> Track | None:
        """The recording that the file, or its folder, is named for."""
        folder = path.absolute().parent.name
        by_stem = self._longest_in(path)[0]
        by_folder = self.called(folder, path)
        if by_stem and by_folder and by_stem.id != by_folder.id and by_stem.folder != folder:
            raise _ambiguous(path, [by_stem, by_folder])
        # NOVA keeps a session in a folder, with a sound file for each role.
        beside = (t for t in self._by_folder[folder].values() if role in t.stem.split("."))
        return by_stem or by_folder or (_one(beside, path) if role else None)

    def other_words(self, path: Path) -> list[str]:
        return self._longest_in(path)[1]

    def _longest_in(self, path: Path) -> tuple[Track | None, list[str]]:
        words = words_of(path.stem)
        for length in range(len(words), 0, -1):
            found = {}
            for first in range(len(words) - length + 1):
                before, after = words[:first], words[first + length :]
                name = " ".join(words[first : first + length])
                # In `call_1_2` the 2 may be part of another name, and in `rater_2` it is no call.
                cut_short = "".join(after[:1]).isdigit()
                person = name.isdigit() and "".join(before[-1:]).lower() in _NUMBERS_A_PERSON
                if not (cut_short or person) and (track := self.called(name, path)):
                    found[track.id] = track, before + after
            if len(found) > 1:
                raise _ambiguous(path, [track for track, _ in found.values()])
            if found:
                return found.popitem()[1]
        return None, words


def _one(choices: Iterable[Track], path: Path) -> Track | None:
    tracks = list(choices)
    tracks = [track for track in tracks if track.folder == path.absolute().parent.name] or tracks
    if len(tracks) > 1:
        raise _ambiguous(path, tracks)
    return tracks[0] if tracks else None


def _ambiguous(path: Path, tracks: Sequence[Track]) -> HintNeededError:
    names = " or ".join(track.name for track in tracks[:4])
    return HintNeededError(f"{path} could be for {names}; say which.")
