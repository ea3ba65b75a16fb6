"""The search for formulas in a sample, on arrays alone."""
