"""Finding all that a study's folder, or a backup of it, holds of one person; and removing it."""

import glob
import json
import re
import shutil
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from study.annotation.removal import Share, share_of
from study.documents import write_document
from study.erasure.receipts import Receipt
from study.errors import StresslabError
from study.folder import PROJECT_FILE, Setup, Study, participant_files
from study.handouts import HANDOUTS_FILE, Handout, read_handouts
from study.live import live_folder
from study.participant import without_code
from study.session.reader import Session
from study.session.rewriting import forget_model
from study.session.schema import SUFFIX


@dataclass
class Holdings:
    study: Study
    code: str
    sessions: list[Path] = field(default_factory=list)
    shares: list[Share] = field(default_factory=list)  # of the project, and of copies set aside
    models: list[Path] = field(default_factory=list)
    scored_by_them: list[Path] = field(default_factory=list)  # others' sessions keep the model
    handouts: list[Handout] = field(default_factory=list)
    strays: list[Path] = field(default_factory=list)  # other files, which go whole

    def remove(self) -> None:
        """It can be done again after a failure, since their own folder goes last."""
        for share in self.shares:
            share.remove()
        for session in self.scored_by_them:
            forget_model(session)
        self._clear_settings()
        for path in [*self.strays, *self.models]:
            _delete(path)
        if self.handouts:
            self._clear_handouts()
        _delete(self.study.folder_of(self.code))

    def _clear_settings(self) -> None:
        settings = self.study.settings
        if self.study.live_model_file in self.models:
            settings.live_model = None
        if any(without_code(spec, self.code) != spec for spec in settings.setup.sensors):
            settings.setup.sensors = Setup().sensors  # a replay of their file
        self.study.save_settings()

    def _clear_handouts(self) -> None:
        handouts = read_handouts(self.study.folder)
        for handout in handouts.entries:
            handout.people = [code for code in handout.people if code != self.code]
            is_named_for_them = handout.path.name != without_code(handout.path.name, self.code)
            if is_named_for_them or not handout.people:
                handout.path = Path(without_code(str(handout.path), self.code))
        handouts.entries = [handout for handout in handouts.entries if handout.people]
        write_document(self.study.folder / HANDOUTS_FILE, handouts)


def holdings_of(study: Study, code: str) -> Holdings:
    own = study.folder_of(code)
    found = Holdings(study, code, sorted(own.glob(f"*{SUFFIX}")))
    everyone = {code.casefold(), *participant_files(study.folder)}
    for file in _with_copies(study.folder / PROJECT_FILE):
        try:
            found.shares.append(share_of(file, code, everyone))
        except StresslabError:
            if file.name == PROJECT_FILE.name:
                raise
            found.strays.append(file)  # it was set aside as damaged, and cannot be cleaned
    _find_models(found)
    for path in sorted(study.folder.glob(f"*/*{SUFFIX}*")):
        if path.parent != own:
            _look_into(path, found, everyone)
    found.handouts = [h for h in read_handouts(study.folder).entries if code in h.people]
    inside = (study.folder / h.path for h in found.handouts if not h.path.is_absolute())
    found.strays += [path for path in inside if path.exists() and ".." not in path.parts]
    return found


def remove_erased(study: Study, receipts: Sequence[Receipt]) -> None:
    """From a copy that was out of reach when they were erased."""
    for folder in study.folder.glob("sub-*") if receipts else ():
        if any(receipt.is_for(code := folder.name.removeprefix("sub-")) for receipt in receipts):
            holdings_of(study, code).remove()


def learned_from(model_json: str | bytes, study_id: str) -> set[str]:
    """The codes, in lower case. A model with credits learned from public data, and not here."""
    with suppress(ValueError, AttributeError, TypeError):
        parts = (part for part in json.loads(model_json).values() if isinstance(part, dict))
        cards = [part.get("card") or {} for part in parts]
        ours = (c for c in cards if c.get("study", "") in ("", study_id) and not c.get("credits"))
        return {person.casefold() for card in ours for person in card.get("people", ())}
    return set()


def _find_models(found: Holdings) -> None:
    """A model may hold its examples as they are, and its report has a row for each person."""
    study, code = found.study, found.code
    for file in sorted(study.models_folder.glob("*.model*")):
        if code.casefold() in learned_from(file.read_bytes(), study.settings.id):
            found.models.append(file)
    in_a_row = re.compile(rf"<tr><td[^>]*>{re.escape(code)}</td>".encode(), re.IGNORECASE)
    for report in study.models_folder.glob("*.html"):
        model = report.with_suffix(".model")
        if model in found.models or (not model.exists() and in_a_row.search(report.read_bytes())):
            found.strays.append(report)


def _look_into(path: Path, found: Holdings, everyone: Collection[str]) -> None:
    """Someone else's session may be a replay of theirs, or keep a model that learned from them."""
    code, replays_them, keeps_model = found.code.casefold(), False, False
    with suppress(StresslabError), Session(path) as session:
        replays_them = code in session.header.replayed_people(everyone)
        keeps_model = code in learned_from(session.kept_model() or "{}", found.study.settings.id)
    if (replays_them or keeps_model) and live_folder(path).exists():
        raise StresslabError(f"{path.name} holds data of {found.code}; finish that session first.")
    if replays_them:
        found.strays += path.parent.glob(f"{glob.escape(path.name)}*")
    elif keeps_model:
        found.scored_by_them.append(path)


def _with_copies(file: Path) -> list[Path]:
    return sorted(p for p in file.parent.glob(f"*{file.name}*") if not p.name.endswith("-journal"))


def _delete(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)
