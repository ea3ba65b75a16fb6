"""Tolerance audits and tolerance dependencies, on columns held as arrays."""
