"""A study’s annotation project: its recordings, turns, annotators and ratings."""
