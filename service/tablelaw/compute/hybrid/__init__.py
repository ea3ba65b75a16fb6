"""Counts from a copy of the table in memory, as packed integer codes."""
