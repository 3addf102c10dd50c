"""Editing a study’s own protocols and languages."""
