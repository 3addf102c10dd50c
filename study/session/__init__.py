"""The session file: one append-only SQLite database per sitting."""
