"""Judges metrics against their past."""
