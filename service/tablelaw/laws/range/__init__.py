"""Columns that stay within bounds."""
