"""Formulas: a column that is computed from others in its row."""
