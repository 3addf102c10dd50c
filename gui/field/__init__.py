"""Watching a team in the field."""
