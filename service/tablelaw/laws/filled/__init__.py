"""Columns that are never NULL."""
