"""Columns whose values match a pattern."""
