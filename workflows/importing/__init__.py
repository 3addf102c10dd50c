"""Bringing recordings that were made elsewhere into a study, as sessions."""
