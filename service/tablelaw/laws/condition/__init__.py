"""Conditions: a value of one column that fixes another."""
