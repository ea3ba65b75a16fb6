"""Answers the questions of `analysis` from a source's snapshot."""
