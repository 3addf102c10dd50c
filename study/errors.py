"""The one exception that users are meant to read."""


class StresslabError(Exception):
    """A failure whose message is one plain sentence with the cause and the next step."""
