"""Finds the cells that are probably wrong."""
