"""Listing, editing and translating protocols."""
