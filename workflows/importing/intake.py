"""Writing each recording into the study. It arrives whole or not at all."""

import sqlite3
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

import psutil

from study.backup import back_up, reachable_backups
from study.clock import wall_time
from study.consent import Consent, permission_for
from study.copying import fingerprint, replacing
from study.erasure.receipts import refuse_erased
from study.erasure.redaction import redactions_of
from study.errors import StresslabError
from study.events import Event
from study.folder import Study
from study.formats.source import Source
from study.participant import Participant, check_code
from study.progress import CancelledError, Progress, part_of, unwatched
from study.session.corrections import corrections_file
from study.session.reader import Session
from study.session.rewriting import redact_audio
from study.session.schema import Header
from study.session.whole import write_session
from workflows.importing.phases import step_events
from workflows.importing.preview import Candidate
from workflows.wording import counted


@dataclass
class Imported:
    sessions: list[Path] = field(default_factory=list)
    lines: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)


class Intake:
    """`consent` is noted for those who have none yet."""

    def __init__(
        self, study: Study, consent: Consent | None = None, *, again: bool = False
    ) -> None:
        self._study, self._consent, self._again = study, consent, again
        _remove_dead_drafts(study)
        self._known_before = {code.casefold() for code in study.codes()}
        self._held: dict[str, Path] = {}
        for path in study.sessions():
            with suppress(StresslabError), Session(path) as session:
                self._held[session.fingerprint] = path
        self.done = Imported()

    def take(self, candidates: Sequence[Candidate], progress: Progress = unwatched) -> Imported:
        """A bad file is named, and stops no other."""
        sizes = [1 + sum(f.stat().st_size for f in c.files if f.exists()) for c in candidates]
        total, before = sum(sizes), 0
        for candidate, size in zip(candidates, sizes, strict=True):
            try:
                self._take(candidate, part_of(progress, before / total, (before + size) / total))
            except CancelledError:
                raise
            except StresslabError as error:
                self.done.problems.append(str(error))
            except (OSError, sqlite3.Error) as error:
                self.done.problems.append(
                    f"{candidate.path} was not imported ({error}); check the disks."
                )
            before += size
        if self.done.sessions and self._study.settings.backup_folder:
            try:
                self.done.problems += back_up(self._study, self.done.sessions).problems
            except StresslabError as error:
                self.done.problems.append(str(error))
        return self.done

    def _take(self, candidate: Candidate, progress: Progress) -> None:
        progress(0)
        if candidate.problem:
            raise candidate.problem
        study, source, name = self._study, candidate.open(), candidate.path.name
        facts = {"fingerprint": fingerprint(source.files)} | source.details.get("header", {})
        refuse_erased(
            study.folder,
            [candidate.code, facts["fingerprint"]],
            f"{name} is from someone who was erased from this study, or has their code.",
        )
        earlier = self._held.get(facts["fingerprint"])
        if earlier and not (
            self._again and earlier not in self.done.sessions and _is_import(earlier)
        ):
            self.done.lines.append(f"{name} is here already, as {earlier.stem}.")
            return
        before = study.participant(study.owner_of(earlier)) if earlier else None
        person = self._person(candidate, source, before)
        _keep_consented(source, person)
        code = None if facts.get("rehearsal") else person.code
        folder = study.folder_of(code)
        visit, path = study.next_visit(code)
        if earlier and earlier.parent == folder:
            with Session(earlier) as old:
                visit, path = old.header.visit, earlier
        header = Header(
            code or "rehearsal",
            visit,
            app_version=version("stresslab"),
            imported_as=source.format,
            start_known=source.started_at is not None,
        )
        try:
            with replacing(path) as draft:
                _write(draft, replace(header, **facts), source, candidate, progress)
                for span in redactions_of(earlier) if earlier else ():
                    redact_audio(draft, *span)
                if code:
                    study.save_participant(person)
                if earlier:
                    self._make_way(earlier, path)
        finally:
            with suppress(OSError):
                folder.rmdir()  # if it was made in vain
        self._held[facts["fingerprint"]] = path
        self.done.sessions.append(path)
        steps = f", with {counted(len(candidate.phases), 'step')}" * bool(candidate.phases)
        known = f" {code} was in the study already." * (str(code).casefold() in self._known_before)
        self.done.lines.append(" ".join([f"{name} is {path.stem}{steps}.{known}", *source.notes]))

    def _person(
        self, candidate: Candidate, source: Source, before: Participant | None
    ) -> Participant:
        """Whoever had it `before` keeps it, or hands their consent on to a chosen code."""
        if before and not candidate.code_is_chosen:
            return before
        try:
            check_code(candidate.code)
        except StresslabError as error:
            raise StresslabError(
                f'"{candidate.code}", for {candidate.path.name}: {error}'
            ) from error
        about: dict[str, Any] = {"sex": candidate.phases[0].sex} if candidate.phases else {}
        about |= source.details.get("participant", {})
        new = Participant.model_validate(dict(before or about) | {"code": candidate.code})
        person = self._study.participant(candidate.code) or new
        return person if person.consent else person.noting(self._consent)

    def _make_way(self, earlier: Path, path: Path) -> None:
        if corrections_file(earlier).exists():
            corrections_file(earlier).replace(corrections_file(path))
        for place in [*reachable_backups(self._study)[0], self._study]:
            for file in (place.folder / earlier.parent.name).glob(f"{earlier.name}*"):
                if file != corrections_file(path):
                    file.unlink()
            if earlier != path:
                place.forget_participant(place.owner_of(earlier))


def _is_import(path: Path) -> bool:
    with Session(path) as session:
        return bool(session.header.imported_as)


def _keep_consented(source: Source, person: Participant) -> None:
    refused = {permission_for(name) for name in source.streams} - person.permissions
    source.streams = {n: s for n, s in source.streams.items() if permission_for(n) not in refused}
    for permission in sorted(refused):
        said = f"{person.code} has not agreed to {permission}"
        if not source.streams:
            raise StresslabError(f"{said}, so {source.files[0].name} was not imported.")
        source.note(f"{said}, so that was left out.")


def _write(
    draft: Path, header: Header, source: Source, candidate: Candidate, progress: Progress
) -> None:
    def events(length_s: float) -> list[Event]:
        if source.streams and not length_s:
            raise StresslabError(f"{candidate.path} holds no samples; check the export.")
        steps = step_events(candidate.phases, length_s, spoken="audio" in source.streams)
        has_steps = any(event.kind == "step_start" for event in source.events)
        return [*(() if has_steps else steps), *source.events]

    anchor = source.started_at or wall_time()
    write_session(draft, header, anchor, source.streams, source.blocks(progress), events)


def _remove_dead_drafts(study: Study) -> None:
    """Of an import that was killed."""
    for draft in study.folder.glob("*/.*.session.*.part"):
        if not psutil.pid_exists(int(draft.suffixes[-2][1:])):
            draft.unlink()
            with suppress(OSError):
                draft.parent.rmdir()
