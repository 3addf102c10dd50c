"""The exceptions that users are meant to read."""


class StresslabError(Exception):
    """A failure whose message is one plain sentence with the cause and the next step."""


class NoConsentError(StresslabError):
    """The command line adds how to note one."""
