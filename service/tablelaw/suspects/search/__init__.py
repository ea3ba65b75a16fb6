"""Decides which cells to blame. It sees values and counts, never a connection."""
