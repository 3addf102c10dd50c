"""A session of a BIDS data set that Stresslab exported.

It opens only files that it was given. A name in a sidecar is looked up among those.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
from pydantic import BaseModel

from study.clock import in_local_zone
from study.documents import read_document
from study.errors import StresslabError
from study.formats.bids_answers import AnswerRow, DialRow
from study.formats.bids_events import (
    KIND,
    EventRow,
    PersonRow,
    SessionRow,
    TrialRow,
    events_of,
    read_rows,
)
from study.formats.bids_layout import VISIT_NOTES, Facts, SessionFacts
from study.formats.bids_samples import SignalSidecar, read_samples
from study.formats.source import (
    LONGEST_RECORDING_S,
    Block,
    Column,
    NotARecordingError,
    Overrides,
    Source,
    damaged,
)
from study.signals import Stream
from study.text import read_bytes

_SESSION = re.compile(r"((sub-[A-Za-z0-9]+)_(ses-[A-Za-z0-9]+)_task-[A-Za-z0-9]+)_")
_OWN_FILES = re.compile(
    r"README|(participants|dataset_description)\.json|sub-\w+/sub-\w+_sessions\.json|derivatives/.+"
)
_LARGEST_SIDECAR_BYTES = 5_000_000


class _SessionSidecar(Facts):
    stresslab: SessionFacts


class BidsSource(Source):
    format = "BIDS"

    @classmethod
    def claim(cls, files: Sequence[Path]) -> list[tuple[Path, ...]]:
        sessions, given = defaultdict[tuple[Path, str], list[Path]](list), set(files)
        for file in files:
            if named := _SESSION.match(file.name):
                sessions[_root_of(file), named[1]].append(file)
        groups: list[tuple[Path, ...]] = []
        roots: set[Path] = set()
        for (root, stem), own in sessions.items():
            if any(file.name == f"{stem}_events.json" and _is_ours(file) for file in own):
                subject = stem.partition("_")[0]
                shared = {root / "participants.tsv", root / subject / f"{subject}_sessions.tsv"}
                # The first also takes the derived tables, which are no recordings of their own.
                rest = [] if root in roots else [f for f in files if _describes(root, f)]
                groups.append(tuple(dict.fromkeys([*own, *sorted(shared & given), *rest])))
                roots.add(root)
        return groups

    def __init__(self, paths: Sequence[Path], overrides: Overrides) -> None:
        """Its sidecars leave nothing to guess, so there is nothing to override."""
        super().__init__([])
        self._given = {path.name: path for path in paths}
        named = next(filter(None, (_SESSION.match(path.name) for path in paths)))
        stem, subject, visit = named.groups()
        self.files.append(self._file(f"{stem}_events.tsv"))
        sidecar = self._file(f"{stem}_events.json")
        facts = read_document(sidecar, _SessionSidecar, _LARGEST_SIDECAR_BYTES).stresslab
        self.files.append(sidecar)
        trials = self._rows(f"{stem}_acq-trials_beh.tsv", TrialRow)
        answers = [
            *(row.placed("dial") for row in self._rows(f"{stem}_acq-dial_beh.tsv", DialRow)),
            *(row.placed("answer") for row in self._rows(f"{stem}_acq-answers_beh.tsv", AnswerRow)),
        ]
        self.events = events_of(read_rows(self.files[0], EventRow), trials, answers)
        self._take_details(facts, subject, visit)
        self._signals: list[tuple[Path, SignalSidecar]] = []
        for name in facts.files:
            if name.endswith(".wav") and name not in self._given:
                self.note(f"The voice of {stem} is left out, since sourcedata is not here.")
            else:
                self._take_signal(name)
        if not (self.streams or self.events):
            raise NotARecordingError(f"{stem} was exported with no signal and no step.")

    def blocks(self, progress: Callable[[float], None] = lambda _: None) -> Iterator[Block]:
        wanted = [one for one in self._signals if one[1].stresslab.name in self.streams]
        total, done = sum(sidecar.stresslab.sample_count for _, sidecar in wanted), 0
        last_s: dict[str, float] = {}
        for path, sidecar in wanted:
            facts, count = sidecar.stresslab, 0
            for times_s, samples in read_samples(path, sidecar):
                edges_s = np.r_[last_s.get(facts.name, -3600), times_s, LONGEST_RECORDING_S]
                if not (np.diff(edges_s) >= 0).all():
                    raise damaged(path, KIND, "its times go back, or past 31 days")
                if (count := count + len(times_s)) > facts.sample_count:
                    break
                if len(times_s):
                    last_s[facts.name] = times_s[-1]
                    yield Block(facts.name, times_s, samples)
                progress((done + count) / total)
            if count != facts.sample_count:
                raise damaged(path, KIND, f"it should have {facts.sample_count:,} samples")
            done += count
        progress(1.0)

    def _take_details(self, facts: SessionFacts, subject: str, visit: str) -> None:
        people = self._rows("participants.tsv", PersonRow)
        person = next((p for p in people if p.participant_id == subject), None)
        person = person or PersonRow(participant_id=subject)
        visits = self._rows(f"{subject}_sessions.tsv", SessionRow)
        about = next((v for v in visits if v.session_id == visit), SessionRow(session_id=visit))
        self.participant = person.participant or subject.removeprefix("sub-")
        if began := about.acq_time:
            self.started_at = began if began.tzinfo else in_local_zone(began)
        notes = about.model_dump(include=set(VISIT_NOTES), exclude_none=True)
        self.details = {
            "header": facts.model_dump(exclude={"format_version", "files"})
            | {"visit_notes": notes},
            "participant": person.model_dump(
                exclude={"participant_id", "participant"}, exclude_none=True
            ),
        }

    def _take_signal(self, name: str) -> None:
        path = self._file(name)
        sidecar_path = self._file(name.partition(".")[0] + ".json")
        sidecar = read_document(sidecar_path, SignalSidecar, _LARGEST_SIDECAR_BYTES)
        facts = sidecar.stresslab
        stream = Stream(
            facts.channel,
            facts.device,
            facts.unit,
            facts.nominal_rate_hz,
            facts.resolution or 1.0,
            facts.axes,
            facts.origin,
        )
        if facts.name not in self.streams:
            self.columns += [
                Column(facts.name + ending, facts.channel + ending, facts.unit, stream.rate_hz)
                for ending in [f"_{axis}" for axis in facts.axes] or [""]
            ]
        if self.streams.setdefault(facts.name, stream) != stream:
            raise damaged(sidecar_path, KIND, f"it describes {facts.name} unlike another does")
        self.files += [path, sidecar_path]
        self._signals.append((path, sidecar))

    def _file(self, name: str) -> Path:
        if name not in self._given:
            folder = next(iter(self._given.values())).parent
            raise StresslabError(f"{name} is missing from {folder}; import the whole data set.")
        return self._given[name]

    def _rows[Row: BaseModel](self, name: str, kind: type[Row]) -> list[Row]:
        if name not in self._given:
            return []
        self.files.append(self._given[name])
        return read_rows(self._given[name], kind)


def _root_of(file: Path) -> Path:
    """Samples lie three folders down, in sub/ses/beh or in sourcedata/sub/ses."""
    return file.parent.parent.parent.parent


def _describes(root: Path, file: Path) -> bool:
    if not file.is_relative_to(root) or _SESSION.match(file.name):
        return False
    return bool(_OWN_FILES.fullmatch(file.relative_to(root).as_posix()))


def _is_ours(sidecar: Path) -> bool:
    with suppress(StresslabError):
        return b'"Stresslab"' in read_bytes(sidecar, _LARGEST_SIDECAR_BYTES)
    return False
