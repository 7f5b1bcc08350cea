"""Joins: what other files say about a hit or a session. No harness is named here."""
