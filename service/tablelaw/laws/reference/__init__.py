"""References: the values of some columns are a key of another table."""
