"""Joins sources, engines, analysis and the store: read a table, analyse it, publish."""
