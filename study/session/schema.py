"""The session file's tables and version. docs/files.md describes them for other programs."""

from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import PureWindowsPath
from typing import Any

from study.participant import codes_in

SUFFIX = ".session"
FORMAT_VERSION = 1
APPLICATION_ID = int.from_bytes(b"SLAB")

# No chunk is longer, so a read can find the chunks of a stretch by their first sample alone.
LONGEST_CHUNK_S = 2.0

TABLES = """
CREATE TABLE header (details TEXT NOT NULL);
CREATE TABLE clock_segments (
    id INTEGER PRIMARY KEY, start_s REAL NOT NULL, started_at TEXT NOT NULL);
CREATE TABLE streams (
    id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE, dtype TEXT NOT NULL, details TEXT NOT NULL);
CREATE TABLE chunks (
    id INTEGER PRIMARY KEY, stream INTEGER NOT NULL REFERENCES streams,
    first_s REAL NOT NULL, last_s REAL NOT NULL, arrival_s REAL NOT NULL,
    run_s REAL, device_ns INTEGER, stamp INTEGER, samples BLOB NOT NULL);
CREATE INDEX chunks_by_time ON chunks (stream, first_s, last_s);
CREATE TABLE clock_fits (
    id INTEGER PRIMARY KEY, stream INTEGER NOT NULL REFERENCES streams, knots BLOB NOT NULL);
CREATE TABLE events (
    id INTEGER PRIMARY KEY, time_s REAL NOT NULL, kind TEXT NOT NULL, details TEXT NOT NULL);
CREATE TABLE scores (
    id INTEGER PRIMARY KEY, time_s REAL NOT NULL, stress REAL, low REAL, high REAL,
    reason TEXT NOT NULL, modalities TEXT NOT NULL);
CREATE TABLE vitals (
    id INTEGER PRIMARY KEY, time_s REAL NOT NULL, heart_rate_bpm REAL, breaths_per_min REAL,
    baseline_bpm REAL, verdicts TEXT NOT NULL);
CREATE TABLE packages (
    id INTEGER PRIMARY KEY, sender TEXT NOT NULL, number INTEGER NOT NULL, kind TEXT NOT NULL,
    digest TEXT NOT NULL, sent_s REAL NOT NULL, arrival_s REAL NOT NULL, offset_s REAL NOT NULL,
    UNIQUE (sender, number));
"""


@dataclass(frozen=True)
class Header:
    """What is known before the first sample."""

    participant: str
    visit: int = 1
    devices: list[str] = field(default_factory=list)
    visit_notes: dict[str, Any] = field(default_factory=dict)
    protocol_name: str | None = None
    protocol_toml: str | None = None
    seed: int | None = None
    keyed_stroop: bool = False
    step_order: list[str] = field(default_factory=list)
    position: int | None = None  # among the participants, where the order is counterbalanced
    language: str = "en"
    translations: dict[str, str] = field(default_factory=dict)
    team: str = ""  # in the field: the same for all who were watched together
    relayed_to: str = ""  # in a relay's own copy: that team
    rehearsal: bool = False
    predictions_hidden: bool = False
    app_version: str = ""
    consent_form: str | None = None
    permissions: list[str] | None = None  # at the start; None if no consent was noted
    imported_as: str | None = None  # the format that it came in
    fingerprint: str = ""  # of the files that it came from
    start_known: bool = True  # or else its clock is anchored to the moment of its import

    @property
    def is_linked(self) -> bool:
        """Whether its signals come over the field link."""
        return bool(self.team) and not self.devices

    def replayed_people(self, codes: Collection[str]) -> set[str]:
        """Those of these codes, in lower case, whose files it replays."""
        files = (PureWindowsPath(s[7:]) for s in self.devices if s.lower().startswith("replay:"))
        names = (name for file in files for name in file.parts[-2:])
        return {code for name in names for code in codes_in(name, codes.__contains__)}
