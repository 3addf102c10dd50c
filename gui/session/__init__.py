"""The supervisor's console, and a running session's keys and screens."""
