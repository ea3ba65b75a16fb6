"""Counts the equivalence classes of a table, in memory or in the database."""
