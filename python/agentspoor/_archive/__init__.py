"""The archive format: writing, checking and reading it. docs/archive.md describes it."""
