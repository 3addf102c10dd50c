"""Erasing a participant: first what would go, then the deed."""

import shutil
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from study.annotation.pack import local_ratings_folder
from study.annotation.removal import Share, forget_ratings
from study.backup import reachable_backups
from study.erasure.holdings import Holdings, holdings_of
from study.erasure.receipts import Receipt, receipts_in
from study.errors import StresslabError
from study.folder import PROJECT_FILE, Study
from study.live import LiveSession, unfinished
from study.participant import without_code
from study.progress import PAST_STOPPING, Progress, unwatched
from study.session.linked import LinkedSession
from study.session.reader import Session
from workflows.wording import counted, listed


@dataclass(frozen=True)
class Erasure:
    here: Holdings
    backups: list[Holdings]
    unreached: list[Path]  # earlier backups
    unfinished: list[LiveSession]

    def counts(self) -> dict[str, int]:
        share = self._share()
        return {
            "session": len(self.here.sessions),
            "recording for annotators": len(share.tracks),
            "turn": len(share.turns),
            "rating": share.ratings,
            "model": len(self.here.models),
            "backup session": sum(len(backup.sessions) for backup in self.backups),
        }

    def what_goes(self) -> list[str]:
        here, share, counts = self.here, self._share(), self.counts()
        lines = [
            f"Their details and consent, and {counted(counts['session'], 'session')} with every"
            " signal, rating, note, correction and cached feature"
        ]
        if share.tracks or share.turns:
            own = f", and the sound of {listed([t.name for t in share.tracks], 6)}"
            lines.append(
                f"{counted(counts['turn'], 'turn')} with {counted(share.ratings, 'rating')} by"
                f" annotators{own * bool(share.tracks)}"
            )
        if share.shared:
            lines.append(f"Their voice in {listed([t.name for t in share.shared], 6)}, by silence")
        lines += [f"The model {file.stem}, which learned from them" for file in here.models]
        reports = {file.with_suffix(".html") for file in here.models}
        lines += [f"{path}, which holds some of their data" for path in set(here.strays) - reports]
        return lines + [f"The copies of all this in {b.study.folder}" for b in self.backups]

    def still_to_recall(self) -> list[str]:
        """What has left the study, and so is beyond an erasure."""
        outside = (h for h in self.here.handouts if h.path.is_absolute())
        lines = [f"{h.what}, made on {h.made_on}: {h.path}" for h in outside]
        lines += [f"An earlier backup that is out of reach: {path}" for path in self.unreached]
        if any(map(_had_packages, self.here.sessions)):
            lines.append("What their phone had not sent, and any relay’s own copy")
        return list(dict.fromkeys([*lines, *self._share().packs]))

    def _share(self) -> Share:
        file = self.here.study.folder / PROJECT_FILE
        return next((s for s in self.here.shares if s.file == file), Share(file))


def plan_erasure(study: Study, code: str) -> Erasure:
    """Nothing is changed."""
    folders = (folder.name.removeprefix("sub-") for folder in study.folder.glob("sub-*"))
    if (known := next((c for c in folders if c.casefold() == code.casefold()), None)) is None:
        if any(receipt.is_for(code) for receipt in receipts_in(study.folder)):
            raise StresslabError(f"{code} has been erased already.")
        raise StresslabError(f"{study.name} has no participant {code}; check the code.")
    lives = [live for live in unfinished(study) if study.owner_of(live.path) == known]
    if any(live.has("recorder") or live.has("conductor") for live in lives):
        raise StresslabError(f"{known} is being recorded; end that session first.")
    backups, unreached = reachable_backups(study)
    copies = [holdings_of(backup, known) for backup in backups]
    return Erasure(holdings_of(study, known), copies, unreached, lives)


def erase(study: Study, code: str, progress: Progress = unwatched) -> Path:
    """Returns the receipt's file. Once it has begun, it cannot be stopped."""
    plan = plan_erasure(study, code)
    progress(PAST_STOPPING)
    receipt = _receipt(plan)
    try:
        # The receipt goes first, so that what a failure leaves is still known to be erased.
        file = receipt.save(study.folder)
        for log in local_ratings_folder().glob("*.sqlite"):
            with suppress(StresslabError):  # another study's may be damaged, or newer
                forget_ratings(log, [job for share in plan.here.shares for job in share.jobs])
        for live in plan.unfinished:
            live.discard()
            if live.is_away:
                shutil.rmtree(live.path.parent, ignore_errors=True)
        for backup in plan.backups:
            receipt.save(backup.study.folder)
            backup.remove()
        plan.here.remove()
    except OSError as error:
        raise StresslabError(
            f"{error.filename} could not be removed ({error.strerror}); put that right, and erase"
            f" {code} again."
        ) from error
    return file


def _had_packages(path: Path) -> bool:
    with suppress(StresslabError), LinkedSession(path) as session:
        return bool(session.header.team and session.packages())
    return False


def _receipt(plan: Erasure) -> Receipt:
    here = plan.here
    for begun in (r for r in receipts_in(here.study.folder) if r.is_for(here.code)):
        return begun
    tokens = [here.code, *(t.fingerprint for share in here.shares for t in share.tracks)]
    for path in here.sessions:
        with suppress(StresslabError), Session(path) as session:
            tokens.append(session.fingerprint)
    to_recall = [without_code(line, here.code) for line in plan.still_to_recall()]
    receipt = Receipt(removed=plan.counts(), still_to_recall=to_recall)
    receipt.digests = sorted({receipt.digest(token) for token in tokens if token})
    return receipt
