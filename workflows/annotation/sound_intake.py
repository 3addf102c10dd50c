"""Adding sound files and sessions to a project."""

import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from processing.networks import CORES
from study.annotation.project import Project
from study.annotation.records import Track, Turn, new_id
from study.audio import Audio, audio_in
from study.errors import StresslabError
from study.live import live_folder
from study.progress import Progress
from workflows.annotation.cutting import on_their_channels, picture_of, take_in
from workflows.annotation.import_report import ImportReport
from workflows.annotation.naming import TrackNames
from workflows.eligibility import replayed_in
from workflows.wording import counted


class SoundIntake:
    """Works on all cores, and saves in the order given."""

    def __init__(
        self, project: Project, whole: bool, report: ImportReport, progress: Progress
    ) -> None:
        self._project, self._whole, self._report = project, whole, report
        self._progress, self._lock = progress, threading.Lock()
        self._done_s = self._total_s = 0.0
        self._read_s: dict[str, float] = {}
        tracks = project.tracks()
        self._names = TrackNames(tracks)
        self._had_sound = {track.id for track in tracks if track.channels}
        self._by_fingerprint = {track.fingerprint: track for track in tracks}

    def add(self, names: dict[Path, str]) -> None:
        planned: list[tuple[Path, Audio, Track]] = []
        for path, name in names.items():
            self._progress(0)
            with self._report.about(path):
                if live_folder(path).exists():
                    raise StresslabError(f"{path.name} is not finished; end it, and then add it.")
                if not (parts := audio_in(path)):
                    self._report.done.append(f"{path.name} has no recorded voice.")
                for audio in parts:
                    _refuse_anothers_voice(path, audio)
                    if track := self._track_for(audio, path, name):
                        planned.append((path, audio, track))
        self._total_s = sum(audio.length_s for _, audio, _ in planned)
        pool = ThreadPoolExecutor(CORES)
        futures = [pool.submit(self._take_in, audio, track) for _, audio, track in planned]
        try:
            for (path, _, _), future in zip(planned, futures, strict=True):
                with self._report.about(path):
                    self._save(*future.result())
        finally:
            pool.shutdown(cancel_futures=True)
            saved = {track.id for track in self._project.tracks() if track.channels}
            for _, _, track in planned:
                if track.id not in saved:
                    self._project.files_of(track.id).remove()

    def _track_for(self, audio: Audio, path: Path, name: str) -> Track | None:
        fingerprint, name = audio.fingerprint(), audio.name if audio.participant else name
        if known := self._by_fingerprint.get(fingerprint):
            if known.channels and not self._project.files_of(known.id).sound.exists():
                return known
            self._report.done.append(f"{name} is already here, as {known.name}.")
            return None
        track = self._names.soundless(name)  # if its annotations came first
        folder = path.absolute().parent.name
        if track is None:
            track = Track(new_id(), self._names.unused(name, folder), audio.length_s)
        track = track._replace(
            fingerprint=fingerprint,
            session=path.name * bool(audio.participant),
            folder=folder,
            stem=audio.name,
        )
        self._names.note(track)
        self._by_fingerprint[fingerprint] = track
        return track

    def _take_in(self, audio: Audio, track: Track) -> tuple[Track, list[Turn]]:
        def progress(share: float) -> None:
            with self._lock:
                self._done_s += share * audio.length_s - self._read_s.get(track.id, 0)
                self._read_s[track.id] = share * audio.length_s
            self._progress(self._done_s / self._total_s)

        return take_in(self._project, track, audio, whole=self._whole, progress=progress)

    def _save(self, track: Track, turns: list[Turn]) -> None:
        if earlier := self._project.turns(track.id):
            turns = earlier if track.id in self._had_sound else self._given_sound(track, earlier)
        self._project.save(tracks=[track], turns=turns)
        held = ", held for review" * any(turn.withheld for turn in turns)
        self._report.done.append(f"{track.name}: {counted(len(turns), 'turn')}{held}.")

    def _given_sound(self, track: Track, turns: list[Turn]) -> list[Turn]:
        """Turns that came before their sound learn what it says about them."""
        if track.channels > 1:
            turns = on_their_channels(turns, picture_of(self._project, track).peaks)
        return [turn._replace(withheld=turn.withheld or track.personal) for turn in turns]


def _refuse_anothers_voice(path: Path, audio: Audio) -> None:
    """Its turns would go by the wrong person's consent, and outlast the right one's erasure."""
    for source in replayed_in(path) if audio.participant else ():
        if source.code.casefold() != audio.participant.casefold():
            raise StresslabError(f"{path.name} replays {source.code}; add their own session.")
