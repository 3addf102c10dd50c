"""Colours, sizes and the small widgets that every screen shares."""
