"""Finds close values, neighbours and scores in columns that are held as arrays."""
