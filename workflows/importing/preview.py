"""What an import would do with each file. Nothing is written, and little is read."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from study.erasure.receipts import receipts_in
from study.errors import StresslabError
from study.exchange import ANNOTATION_SUFFIXES
from study.folder import is_study, participant_files
from study.formats import group_recordings, open_source
from study.formats.source import (
    OTHER,
    Column,
    NeedsOverrideError,
    NotARecordingError,
    Override,
    Source,
)
from study.progress import Progress, unwatched, watched
from study.signals import Span
from workflows.importing.codes import code_in, fresh_codes
from workflows.importing.phases import LABELS_NAME, Phase, key_of, read_phases
from workflows.wording import counted, listed


@dataclass
class Candidate:
    files: tuple[Path, ...]
    overrides: dict[str, Override]
    code: str = ""
    code_is_chosen: bool = False  # by the user, and not worked out
    phases: Sequence[Phase] = ()
    format: str = ""
    columns: Sequence[Column] = ()
    notes: Sequence[str] = ()
    problem: StresslabError | None = None

    @property
    def path(self) -> Path:
        """What people call it: its file or, if it has several names, their folder."""
        first = self.files[0]
        if len({file.stem for file in self.files}) > 1:
            bids, task, _ = first.name.partition("_task-")
            return first.with_name(bids) if task else first.parent
        return next((file for file in self.files if file.suffix.lower() == ".hea"), first)

    @property
    def is_unknown(self) -> bool:
        """A table in which no column has a known name. It may well hold no signal at all."""
        asks = isinstance(self.problem, NeedsOverrideError)
        return asks and not self.phases and all(c.channel == OTHER for c in self.columns)

    def open(self) -> Source:
        return open_source(self.files, self.overrides)

    def understand(self) -> Source | None:
        try:
            source = self.open()
        except StresslabError as error:
            self.problem = error
            if isinstance(error, NeedsOverrideError):
                self.columns = error.columns
            return None
        self.format, self.columns, self.notes = source.format, source.columns, source.notes
        self.problem = None
        return source


@dataclass
class Preview:
    candidates: list[Candidate] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)  # in a folder, and no recording
    problems: list[str] = field(default_factory=list)  # of no one candidate


def preview(
    study_folder: Path,
    paths: Sequence[Path],
    overrides: dict[str, Override] | None = None,
    rating_ends: Span | None = None,
    progress: Progress = unwatched,
) -> Preview:
    found = Preview()
    groups, others = _group(paths, study_folder, rating_ends)
    tables = [file for file in others if file.name.lower() == LABELS_NAME]
    phases = _phases([*tables, *_tables_near(paths)], rating_ends)
    for files in watched(groups, progress):
        candidate = Candidate(files, dict(overrides or {}))
        source = candidate.understand()
        if isinstance(candidate.problem, NotARecordingError) and files[0] not in paths:
            others += files
            continue
        names = (key_of(p) for f in (candidate.path, *files) for p in (f, f.with_suffix("")))
        candidate.phases = next((phases.pop(name) for name in names if name in phases), ())
        _name_person(candidate, source)
        found.candidates.append(candidate)
    taken = [*participant_files(study_folder), *(c.code for c in found.candidates)]
    codes = fresh_codes(taken, receipts_in(study_folder))
    in_place_of = defaultdict[str, str](lambda: next(codes))
    for candidate in (candidate for candidate in found.candidates if not candidate.code):
        name = "".join(phase.person.casefold() for phase in candidate.phases[:1])
        candidate.code = in_place_of[name or str(candidate.files)]
    missing = [own[0].file for own in phases.values() if not own[0].file.exists()]
    if tables and missing:
        found.problems.append(f"{LABELS_NAME} names {_names(missing)}, which is not there.")
    _sort_out([file for file in others if file not in tables], paths, found)
    if not (found.candidates or found.problems):
        raise StresslabError(
            " ".join([f"There is no recording in {_names(paths)}.", *found.left_out])
        )
    return found


def pass_over_unknown(found: Preview, given: Sequence[Path]) -> None:
    """Where there is nobody to ask: those that only lie in a folder, beside real recordings."""
    unknown = [c for c in found.candidates if c.is_unknown and c.files[0] not in given]
    if unknown and any(not candidate.problem for candidate in found.candidates):
        found.candidates = [c for c in found.candidates if c not in unknown]
        found.left_out.append(
            f"Left out {counted(len(unknown), 'table')} with no column of a known name:"
            f" {_names([c.path for c in unknown])}. If they hold signals, name their columns."
        )


def keep_corrections(before: Preview, found: Preview) -> Preview:
    """What the user has said about a file still holds when the labels are read again."""
    corrected = {candidate.files: candidate for candidate in before.candidates}
    found.candidates = [
        replace(corrected[new.files], phases=new.phases) if new.files in corrected else new
        for new in found.candidates
    ]
    return found


def correct(
    candidates: Sequence[Candidate], overrides: dict[str, Override], progress: Progress
) -> None:
    for candidate in watched(candidates, progress):
        candidate.overrides = overrides
        candidate.understand()


def _group(
    paths: Sequence[Path], study_folder: Path, rating_ends: Span | None
) -> tuple[list[tuple[Path, ...]], list[Path]]:
    """A table of labels that is given by itself stands for the files that it names."""
    if len(paths) == 1 and paths[0].name.lower() == LABELS_NAME and paths[0].is_file():
        named = [own[0].file for own in read_phases(paths[0], rating_ends).values()]
        paths = [*paths, *(file for file in named if file.exists())]
    groups, others = group_recordings(paths)
    if is_study(study_folder):  # it may lie in the folder that is imported
        own = (study_folder / "annotation").resolve()
        groups = [files for files in groups if not files[0].resolve().is_relative_to(own)]
    return groups, others


def _tables_near(paths: Sequence[Path]) -> list[Path]:
    folders = dict.fromkeys(folder for path in paths for folder in path.absolute().parents[:2])
    return [table for folder in folders if (table := folder / LABELS_NAME).is_file()]


def _phases(tables: Sequence[Path], rating_ends: Span | None) -> dict[str, list[Phase]]:
    phases: dict[str, list[Phase]] = {}
    for table in dict.fromkeys(table.resolve() for table in tables):
        phases = read_phases(table, rating_ends) | phases
    return phases


def _name_person(candidate: Candidate, source: Source | None) -> None:
    people = {phase.person.casefold(): phase.person for phase in candidate.phases}
    if len(people) > 1:
        candidate.problem = StresslabError(
            f"{LABELS_NAME} gives {candidate.path.name} to {listed(list(people.values()))}; a"
            " recording must be one person’s."
        )
    stated = (source and source.participant) or "".join(list(people.values())[:1])
    is_a_name = " " in stated and not any(map(str.isdigit, stated))
    candidate.code = "" if is_a_name else "_".join(stated.split()) or code_in(candidate.files)


def _sort_out(files: Sequence[Path], given: Sequence[Path], found: Preview) -> None:
    for file in (file for file in files if file in given):
        try:
            open_source([file])
        except StresslabError as error:
            found.problems.append(str(error))
    if others := [file for file in files if file not in given]:
        rated = any(file.suffix.lower() in set(ANNOTATION_SUFFIXES) - {".txt"} for file in others)
        found.left_out.append(
            f"Left out {counted(len(others), 'file')} with no recording: {_names(others)}."
            + " Turns and ratings are added under Annotation, or by stresslab ratings import."
            * rated
        )


def _names(files: Sequence[Path]) -> str:
    return listed([file.name or str(file) for file in files], 6)
