"""Bringing in recordings from other programs."""
