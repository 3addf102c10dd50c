"""Training models, reading how good they are, and choosing one for live use."""
