"""Joins: what other files say about a hit or a session."""
