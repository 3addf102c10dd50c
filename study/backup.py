"""A second, checksummed copy of each finished session, and the way back from it."""

from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from pydantic import BaseModel

from study.annotation.backup import back_up_project, restore_project
from study.copying import checksum, copy_verified, note_checksum, noted_checksum, set_aside
from study.documents import read_document
from study.erasure.holdings import remove_erased
from study.erasure.receipts import RECEIPTS, Receipt, receipts_in
from study.erasure.redaction import share_redactions
from study.errors import StresslabError
from study.folder import Settings, Study, check_disk, is_study
from study.handouts import HANDOUTS_FILE, Handouts
from study.participant import PARTICIPANT_FILE, Participant
from study.progress import Progress, unwatched, watched
from study.session.corrections import CORRECTIONS_SUFFIX, CorrectionLog
from study.session.reader import Session

_DOCUMENTS: dict[str, type[BaseModel] | None] = {
    "study.json": Settings,
    RECEIPTS: Receipt,
    HANDOUTS_FILE: Handouts,
    f"sub-*/{PARTICIPANT_FILE}": Participant,
    f"sub-*/*{CORRECTIONS_SUFFIX}": CorrectionLog,
    "protocols/*.toml": None,
    "languages/*.toml": None,
    "models/[!.]*.*": None,
}


@dataclass
class Report:
    copied: list[Path] = field(default_factory=list)
    intact: list[Path] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    checksums: dict[Path, str] = field(default_factory=dict)  # of the study's own sessions

    def summary(self) -> str:
        counts = (
            f"Sessions copied: {len(self.copied)}. Already there and intact: {len(self.intact)}."
        )
        return "\n".join([counts, *self.problems])


def backup_of(study: Study) -> Path | None:
    """Studies can share a backup folder: each has its own folder in it, even if renamed."""
    if (folder := study.settings.backup_folder) is None:
        return None
    return _own_folder_in(folder, study)


def reachable_backups(study: Study) -> tuple[list[Study], list[Path]]:
    """The backup and the earlier ones; and those of the earlier ones that are not connected."""
    settings = study.settings
    if settings.backup_folder:
        check_backup_folder(study, settings.backup_folder)
    folders = dict.fromkeys(
        filter(None, [settings.backup_folder, *settings.earlier_backup_folders])
    )
    own = (_own_folder_in(folder, study) for folder in folders)
    backups = [Study(folder) for folder in own if is_study(folder)]
    return backups, [folder for folder in folders if not folder.is_dir()]


def is_backed_up(study: Study, session: Session) -> bool:
    backup = backup_of(study)
    return bool(backup and noted_checksum(_place_for(session, study, backup)))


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
    settings = study.settings
    earlier = dict.fromkeys([*settings.earlier_backup_folders, settings.backup_folder])
    settings.earlier_backup_folders = [old for old in earlier if old and old != folder]
    settings.backup_folder = folder
    study.save_settings()


def back_up(
    study: Study, sessions: list[Path] | None = None, progress: Progress = unwatched
) -> Report:
    """Copy the finished sessions that lack a sound copy. A sound copy is never overwritten."""
    if (backup := backup_of(study)) is None:
        raise StresslabError("This study has no backup folder; choose one in its settings.")
    check_backup_folder(study, backup.parent)
    report = Report()
    try:
        if receipts := receipts_in(study.folder):
            remove_erased(study, receipts)
            if is_study(backup):
                remove_erased(Study(backup), receipts)
        for document in _documents(study.folder):
            if _is_readable(study.folder / document):
                copy_verified(study.folder / document, backup / document)
            else:
                report.problems.append(f"{document} is damaged; restore it from the backup.")
        for session in watched(study.sessions() if sessions is None else sessions, progress):
            _back_up_session(session, study, backup, report)
        if sessions is None:
            report.problems += _lost_sessions(study, backup, report)
            report.problems += back_up_project(study.folder, backup)
    except OSError as error:
        raise StresslabError(
            f"The backup in {backup} failed ({error.strerror}); check its drive and back up again."
        ) from error
    return report


def backup_in(folder: Path) -> Path:
    """A study's own backup, or the one that a backup folder holds."""
    found = [folder] if is_study(folder) else [file.parent for file in folder.glob("*/study.json")]
    if len(found) != 1:
        inside = ", ".join(backup.name for backup in found)
        advice = f"choose one of the folders in it: {inside}" if inside else "check the path"
        raise StresslabError(f"{folder} is not one study’s backup; {advice}.")
    return found[0]


def restore(backup: Path, folder: Path, progress: Progress = unwatched) -> Report:
    """Bring back what is missing or differs. A differing file is set aside, never deleted."""
    backup = backup_in(backup)
    source, report = Study(backup), Report()
    if _is_readable(folder / "study.json") and Study(folder).settings.id != source.settings.id:
        raise StresslabError(f"{folder} holds a different study; restore into a new folder.")
    try:
        remove_erased(source, receipts_in(folder))
        for document in _documents(backup):
            if not _is_readable(folder / document):
                _set_aside(folder / document, report)
                copy_verified(backup / document, folder / document)
        for copy in watched(source.sessions(), progress):
            _restore_session(copy, folder / copy.relative_to(source.folder), report)
        report.problems += restore_project(backup, folder)
        remove_erased(Study(folder), receipts_in(folder))
    except OSError as error:
        raise StresslabError(
            f"Restoring into {folder} failed ({error.strerror}); check both drives and try again."
        ) from error
    return report


def _own_folder_in(folder: Path, study: Study) -> Path:
    found = folder.glob(f"*-{study.settings.id}")
    return next(found, folder / f"{study.name}-{study.settings.id}")


def _documents(folder: Path) -> list[Path]:
    return [path.relative_to(folder) for pattern in _DOCUMENTS for path in folder.glob(pattern)]


def _sound_checksum(copy: Path) -> str | None:
    """The copy's checksum, if it still matches the one noted when it was made."""
    noted = noted_checksum(copy)
    return noted if noted and copy.exists() and noted == checksum(copy) else None


def _is_readable(document: Path) -> bool:
    kind = next(kind for pattern, kind in _DOCUMENTS.items() if document.match(pattern))
    with suppress(StresslabError, OSError):
        return bool(read_document(document, kind, 50_000_000) if kind else document.stat().st_size)
    return False


def _place_for(session: Session, study: Study, backup: Path) -> Path:
    """After a session is lost, a new one can get its name, and must not take its place."""
    copy = backup / session.path.relative_to(study.folder)
    with suppress(StresslabError), Session(copy) as other:
        if other.created_at != session.created_at:
            return copy.with_stem(f"{copy.stem}-{session.created_at:%Y%m%d-%H%M%S}")
    return copy


def _lost_sessions(study: Study, backup: Path, report: Report) -> list[str]:
    held = {report.checksums.get(path) or checksum(path) for path in study.sessions()}
    return [
        f"{copy.name} is in the backup and not in the study; restore it."
        for copy in Study(backup).sessions()
        if noted_checksum(copy) not in held and _sound_checksum(copy)
    ]


def _back_up_session(path: Path, study: Study, backup: Path, report: Report) -> None:
    try:
        with Session(path) as session:
            whole = session.finished and not session.warnings()
            copy = _place_for(session, study, backup)
    except StresslabError as error:
        report.problems.append(str(error))
        return
    share_redactions(path, copy)
    if digest := _sound_checksum(copy):
        report.checksums[path] = checksum(path)
        if digest == report.checksums[path]:
            report.intact.append(path)
        else:
            report.problems.append(f"{path} no longer matches its backup, which was kept.")
    elif whole:
        report.checksums[path] = copy_verified(path, copy)
        note_checksum(copy, report.checksums[path])
        report.copied.append(path)


def _restore_session(copy: Path, session: Path, report: Report) -> None:
    share_redactions(session, copy)
    if (digest := _sound_checksum(copy)) is None:
        report.problems.append(f"{copy} fails its checksum, so it was not restored.")
    elif session.exists() and checksum(session) == digest:
        report.intact.append(session)
    else:
        _set_aside(session, report)
        copy_verified(copy, session)
        report.copied.append(session)


def _set_aside(path: Path, report: Report) -> None:
    if path.exists():
        aside = set_aside(path)
        report.problems.append(f"{path.name} differed; the old file is now {aside.name}.")
