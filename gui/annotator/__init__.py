"""Annotator mode: rating turns, with nothing else of the study in reach."""
