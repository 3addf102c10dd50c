"""A study's sessions and settings."""
