"""Removing a stretch of someone's voice for good, from the session and from every copy of it."""

from contextlib import suppress
from pathlib import Path

from study.backup import reachable_backups
from study.erasure.redaction import redact_copies
from study.errors import StresslabError
from study.folder import Study, is_study
from study.handouts import read_handouts
from study.live import live_folder
from study.progress import PAST_STOPPING, Progress, unwatched
from study.session.reader import Session
from study.session.rewriting import redacting
from study.signals import Span
from workflows.wording import counted


def redact(path: Path, span: Span, progress: Progress = unwatched) -> str:
    """Returns what was done, and what it could not reach. If it is stopped, nothing is done."""
    path = path.absolute()
    with Session(path) as session:
        audio = [name for name, stream in session.streams().items() if stream.channel == "audio"]
        if live_folder(path).exists() or session.warnings():
            raise StresslabError(f"{path.name} is not finished, or is cut short; recover it first.")
        if not any(session.covered_s(name, *span) for name in audio):
            raise StresslabError("No voice is stored in that stretch; check its times.")
        created_at = session.created_at
    if not is_study(path.parents[1]):
        with redacting(path, *span):
            progress(PAST_STOPPING)
        return "Redacted in this file. It is not in a study, so no copy of it was looked for."
    study = Study(path.parents[1])
    backups, unreached = reachable_backups(study)
    whole, damaged = list[Path](), list[Path]()
    for folder in dict.fromkeys(place.folder.resolve() for place in [study, *backups]):
        for copy in (folder / path.parent.name).glob(f"*{path.stem}*"):
            with suppress(StresslabError), Session(copy) as other:
                if other.created_at == created_at:
                    (damaged if other.warnings() else whole).append(copy)
    redact_copies(sorted(whole, key=path.resolve().__ne__), span, progress, damaged)
    earlier = sum(study.owner_of(path) in h.people for h in read_handouts(study.folder).entries)
    exports = counted(earlier, "earlier export")
    beyond = f" Packs, and the {exports}, are not changed." if earlier else ""
    missed = "".join(f" The earlier backup {folder} was out of reach." for folder in unreached)
    return f"Redacted, in the turns and backups too.{beyond}{missed}"
