"""Rules that are written as a SQL condition."""
