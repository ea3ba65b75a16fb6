"""Close values, neighbours and scores, on columns held as arrays."""
