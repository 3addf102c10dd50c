"""Noticing a change of consent, from whichever window or command it comes."""

import threading
from contextlib import suppress

from study.consent import Consent
from study.documents import read_document
from study.errors import StresslabError
from study.live import Ticket
from study.participant import PARTICIPANT_FILE, Participant

_EVERY_S = 0.2


class ConsentWatch:
    """It reads on a thread of its own, since the study may be on a network that stalls."""

    def __init__(self, ticket: Ticket) -> None:
        self._file = ticket.study_folder / f"sub-{ticket.header.participant}" / PARTICIPANT_FILE
        self.consent: Consent | None = None
        self._stopping = threading.Event()
        if not ticket.header.rehearsal:
            threading.Thread(target=self._watch, daemon=True).start()

    def stop(self) -> None:
        self._stopping.set()

    def _watch(self) -> None:
        while not self._stopping.is_set():
            with suppress(StresslabError):
                self.consent = read_document(self._file, Participant).consent
            self._stopping.wait(_EVERY_S)
