"""A finished session on one timeline."""
