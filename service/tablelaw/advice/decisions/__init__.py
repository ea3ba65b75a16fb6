"""Reads decision tables from a source, and writes their rules as SQL."""
