"""The search for conditions, on the codes of a sample's values."""
