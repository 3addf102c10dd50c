"""Handing a study out."""
