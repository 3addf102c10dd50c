"""A second, checksummed copy of each finished session, and the way back from it."""

from dataclasses import dataclass, field
from pathlib import Path

from study.copying import checksum, copy_verified
from study.errors import StresslabError
from study.folder import Study, check_disk
from study.session.reader import Session

_DOCUMENTS = ("study.json", "sub-*/participant.json", "protocols/*.toml")


@dataclass
class Report:
    copied: list[Path] = field(default_factory=list)
    intact: list[Path] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)

    def summary(self) -> str:
        counts = (
            f"Sessions copied: {len(self.copied)}. Already there and intact: {len(self.intact)}."
        )
        return "\n".join([counts, *self.problems])


def backup_of(study: Study) -> Path | None:
    """Studies can share a backup folder: each has its own folder in it, even if renamed."""
    if (folder := study.settings.backup_folder) is None:
        return None
    found = folder.glob(f"*-{study.settings.id}")
    return next(found, folder / f"{study.name}-{study.settings.id}")


def is_backed_up(study: Study, session: Path) -> bool:
    backup = backup_of(study)
    return bool(backup and _sum_file(backup / session.relative_to(study.folder)).exists())


def check_backup_folder(study: Study, folder: Path) -> None:
    if not folder.is_dir():
        raise StresslabError(f"The backup folder {folder} is not there; connect its drive.")
    if folder.resolve().is_relative_to(study.folder.resolve()):
        raise StresslabError("The backup folder is inside the study; choose one on another disk.")


def set_backup_folder(study: Study, folder: Path | None) -> None:
    if folder:
        folder = folder.expanduser().absolute()
        if folder.parent.is_dir() and not folder.is_relative_to(study.folder):
            check_disk(folder)
        check_backup_folder(study, folder)
    study.settings.backup_folder = folder
    study.save_settings()


def back_up(study: Study, sessions: list[Path] | None = None) -> Report:
    """Copy the finished sessions that lack a sound copy. A sound copy is never overwritten."""
    if (backup := backup_of(study)) is None:
        raise StresslabError("This study has no backup folder; choose one in its settings.")
    check_backup_folder(study, backup.parent)
    report = Report()
    try:
        for document in _documents(study.folder):
            copy_verified(study.folder / document, backup / document)
        for session in study.sessions() if sessions is None else sessions:
            _back_up_session(session, backup / session.relative_to(study.folder), report)
    except OSError as error:
        raise StresslabError(
            f"The backup in {backup} failed ({error.strerror}); check its drive and back up again."
        ) from error
    return report


def restore(backup: Path, folder: Path) -> Report:
    """Bring back what is missing or differs. A differing file is set aside, never deleted."""
    if not (backup / "study.json").is_file():
        inside = ", ".join(path.parent.name for path in backup.glob("*/study.json"))
        advice = f"choose one of the folders in it: {inside}" if inside else "check the path"
        raise StresslabError(f"{backup} is not a study’s backup; {advice}.")
    source, report = Study(backup), Report()
    if (folder / "study.json").exists() and Study(folder).settings.id != source.settings.id:
        raise StresslabError(f"{folder} holds a different study; restore into a new folder.")
    try:
        for document in _documents(backup):
            if not (folder / document).exists():
                copy_verified(backup / document, folder / document)
        for copy in source.sessions():
            _restore_session(copy, folder / copy.relative_to(source.folder), report)
    except OSError as error:
        raise StresslabError(
            f"Restoring into {folder} failed ({error.strerror}); check both drives and try again."
        ) from error
    return report


def _documents(folder: Path) -> list[Path]:
    return [path.relative_to(folder) for pattern in _DOCUMENTS for path in folder.glob(pattern)]


def _sum_file(copy: Path) -> Path:
    return copy.with_name(f"{copy.name}.sha256")


def _sound_checksum(copy: Path) -> str | None:
    """The copy's checksum, if it still matches the one noted when it was made."""
    if not (copy.exists() and _sum_file(copy).exists()):
        return None
    digest = checksum(copy)
    return digest if _sum_file(copy).read_bytes().startswith(digest.encode()) else None


def _back_up_session(session: Path, copy: Path, report: Report) -> None:
    if digest := _sound_checksum(copy):
        if digest == checksum(session):
            report.intact.append(session)
        else:
            report.problems.append(f"{session} no longer matches its backup, which was kept.")
        return
    try:
        with Session(session) as opened:
            finished = opened.finished and not opened.warnings()
    except StresslabError as error:
        report.problems.append(str(error))
        return
    if finished:
        # The format of sha256sum, so that the copy can be checked without Stresslab.
        _sum_file(copy).write_text(f"{copy_verified(session, copy)}  {copy.name}\n", "utf-8")
        report.copied.append(session)


def _restore_session(copy: Path, session: Path, report: Report) -> None:
    if (digest := _sound_checksum(copy)) is None:
        report.problems.append(f"{copy} fails its checksum, so it was not restored.")
    elif session.exists() and checksum(session) == digest:
        report.intact.append(session)
    else:
        if session.exists():
            aside = session.with_name(f"{session.name}.replaced-{checksum(session)[:8]}")
            session.rename(aside)
            report.problems.append(f"{session.name} differed; the old file is now {aside.name}.")
        copy_verified(copy, session)
        report.copied.append(session)
