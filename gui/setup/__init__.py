"""Entering the participant and choosing the devices."""
