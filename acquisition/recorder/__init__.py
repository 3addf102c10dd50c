"""The recorder: a process of its own, and the only one that writes to the session file."""
