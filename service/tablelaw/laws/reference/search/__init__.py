"""Proposes references from small sketches of the tables."""
