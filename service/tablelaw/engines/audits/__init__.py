"""Reads what audits and tolerance dependencies need from a source."""
