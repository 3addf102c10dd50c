"""Bringing files into a project: sound, sessions, other tools' annotations, returned ratings."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from study.annotation.pack import PACK_SUFFIX, RATINGS_SUFFIX
from study.annotation.project import Project
from study.exchange import ANNOTATION_SUFFIXES, read_tiers
from study.exchange.tiers import LabelTier, TraceTier
from study.folder import Study
from study.formats import AUDIO_SUFFIXES
from study.progress import Progress, part_of, unwatched, watched
from study.session.schema import SUFFIX as SESSION_SUFFIX
from workflows.annotation.import_report import ImportReport
from workflows.annotation.packs import receive_ratings
from workflows.annotation.placing import Hints, Placer
from workflows.annotation.rating_intake import add_ratings
from workflows.annotation.sound_intake import SoundIntake
from workflows.annotation.turn_intake import add_turns

SOUND_SUFFIXES = (*AUDIO_SUFFIXES, SESSION_SUFFIX)
ALL_SUFFIXES = (*SOUND_SUFFIXES, RATINGS_SUFFIX, *ANNOTATION_SUFFIXES)


def import_files(
    project: Project,
    paths: Sequence[Path],
    hints: Hints,
    progress: Progress = unwatched,
    suffixes: Sequence[str] = ALL_SUFFIXES,
) -> ImportReport:
    """Sound first, then turns, then ratings, so that each finds what it belongs to.

    `suffixes` says what is taken from a folder.
    """
    report = ImportReport()
    names = dict(_files_in(paths, suffixes, project.database.path.parent, report))
    sounds = {p: name for p, name in names.items() if p.suffix.lower() in SOUND_SUFFIXES}
    SoundIntake(project, hints.whole, report, progress).add(sounds)
    others, placer, traces = [p for p in names if p not in sounds], Placer(project, hints), {}
    for path in watched(others, part_of(progress, 0, 0.5)):
        with report.about(path):
            if path.suffix.lower() in (RATINGS_SUFFIX, PACK_SUFFIX):
                report.done.append(receive_ratings(project, path))
                continue
            tiers = read_tiers(path)
            if rated := [tier for tier in tiers if isinstance(tier, TraceTier)]:
                traces[path] = rated
            else:
                report.done += add_turns(
                    project, placer, path, [t for t in tiers if isinstance(t, LabelTier)]
                )
    placer.roles = {tier.speaker for rated in traces.values() for tier in rated}
    # Shortest names first, so that `ana.csv` is taken before `ana (1).csv`.
    for path in watched(sorted(traces, key=lambda path: len(path.stem)), part_of(progress, 0.5, 1)):
        with report.about(path):
            report.done += add_ratings(project, placer, path, traces[path])
    return report


def participants_sessions(study: Study) -> list[Path]:
    """Rehearsals are left out: they hold nobody's voice."""
    return [path for path in study.sessions() if path.parent.name.startswith("sub-")]


def _files_in(
    paths: Sequence[Path], suffixes: Sequence[str], own_folder: Path, report: ImportReport
) -> Iterator[tuple[Path, str]]:
    """Each file, with a name that keeps apart those of the same name in different folders."""
    for path in paths:
        if not path.is_dir():
            header = path.with_name(path.name.removesuffix("~")) if path.name else path
            yield (header if header.exists() else path), path.stem
            continue
        found = [
            file
            for file in sorted(path.rglob("*"))
            if file.suffix.lower() in suffixes
            and file.is_file()
            and not any(part.startswith(".") for part in file.relative_to(path).parts)
            and not file.resolve().is_relative_to(own_folder.resolve())
            and not (file.name.endswith("~") and file.with_name(file.name[:-1]).exists())
        ]
        if not found:
            report.problems.append(f"{path} holds no file that ends in {', '.join(suffixes)}.")
        stems = Counter((file.stem.casefold(), file.suffix.lower()) for file in found)
        for file in found:
            shared = stems[file.stem.casefold(), file.suffix.lower()] > 1
            yield file, f"{file.parent.name}_{file.stem}" if shared else file.stem
