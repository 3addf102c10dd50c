"""Finding the recording and the rater that another tool's file is for."""

from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

from study.annotation.project import Project
from study.annotation.records import Track, new_id
from study.exchange.tiers import Tier, TraceTier
from study.signals import Span
from workflows.annotation.import_report import HintNeededError
from workflows.annotation.naming import TrackNames, words_of

_OVERRUN_S = 5.0  # ratings go on a little past the end of the sound


@dataclass(frozen=True)
class Hints:
    """What the user says about files that do not say it themselves."""

    recording: str = ""
    ends: Span | None = None  # of the scale that the ratings were made on
    only: str = ""  # the tiers or raters to take: names or patterns, with commas between
    whole: bool = False  # each sound file is one turn already

    def wants(self, name: str) -> bool:
        return not self.only or any(_fits(name, p) for p in [self.only, *self.only.split(",")])

    def unmet(self, names: Sequence[str]) -> list[str]:
        """What was asked for, and is none of these."""
        asked = [] if self.only in ("", *names) else self.only.split(",")
        return [pattern for pattern in asked if not any(_fits(name, pattern) for name in names)]


def _fits(name: str, pattern: str) -> bool:
    name, pattern = name.casefold(), pattern.strip().casefold()
    return name == pattern or fnmatchcase(name, pattern)


class Placer:
    def __init__(self, project: Project, hints: Hints) -> None:
        tracks = project.tracks()
        self.names, self.hints = TrackNames(tracks), hints
        self.roles: set[str] = set()  # of all the ratings in this import
        self.claims: dict[str, Path] = {}  # the file that each job has had its rating from
        self._has_sound = any(track.channels for track in tracks)

    def track_for(self, path: Path, tier: Tier, end_s: float, *, alone: bool) -> Track:
        """`alone` says that the file speaks of no other recording. A new track is not yet saved."""
        said = self.hints.recording if alone else ""
        stated = said or tier.media
        track = self.names.exactly.get(said) or (
            self.names.called(stated, path) if stated else None
        )
        if track is None and alone and not said:
            track = self.names.named_in(path, tier.speaker if isinstance(tier, TraceTier) else "")
            if track and tier.media and not track.channels:
                track = None  # only sound is likely to have been renamed since
        if track is None and self._has_sound and not stated:
            raise HintNeededError(
                f"Neither {path} nor its folder is named for a recording here; say which it is for."
            )
        if track is None:
            track = Track(new_id(), stated or _own_name(path, tier), 0.0)
            self.names.note(track)
        if not track.channels:
            return track._replace(length_s=max(track.length_s, end_s))
        if end_s > track.length_s + _OVERRUN_S:
            raise HintNeededError(
                f"{path} runs to {end_s:.0f} s, but {track.name} lasts {track.length_s:.0f} s;"
                " say which recording it is for."
            )
        return track

    def rater_for(self, path: Path, tier: TraceTier, track: Track) -> str:
        """As the file states it; or else what is left of its name; or else its folder's name."""
        if tier.rater.strip():
            return tier.rater.strip()
        left = TrackNames([track]).other_words(path)
        return " ".join(_without(left, tier.name, tier.speaker)) or path.absolute().parent.name


def _own_name(path: Path, tier: Tier) -> str:
    """NOVA names a file for its scheme, role and annotator, and its folder for the recording."""
    known = (tier.name, tier.speaker, tier.rater) if isinstance(tier, TraceTier) else (tier.name,)
    if not (left := _without(words := words_of(path.stem), *known)):
        return path.absolute().parent.name
    return "_".join(left) if isinstance(tier, TraceTier) and left != words else path.stem


def _without(words: list[str], *names: str) -> list[str]:
    unwanted = {word.casefold() for name in names for word in words_of(name)}
    return [word for word in words if word.casefold() not in unwanted]
