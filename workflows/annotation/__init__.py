"""Annotation from end to end: prepare, assign, rate, merge and exchange."""
