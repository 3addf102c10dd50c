"""Sensors, microphone, playback and the recorder."""
