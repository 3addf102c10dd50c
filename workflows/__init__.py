"""Whole jobs that the windows and the command line share."""
