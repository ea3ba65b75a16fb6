"""Finds the normal form of a table, and decomposes it into the third."""
