"""Protocols as data, their step kinds, and the engine that runs them."""
