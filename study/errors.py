"""The exceptions that users are meant to read."""

from pathlib import Path


class StresslabError(Exception):
    """A failure whose message is one plain sentence with the cause and the next step."""


def no_file_at(path: Path) -> StresslabError:
    return StresslabError(f"There is no file at {path}; check the name and the folder.")


class NoConsentError(StresslabError):
    """The command line adds how to note one."""
