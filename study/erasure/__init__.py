"""Removing a person from a study for good, and keeping them out."""
