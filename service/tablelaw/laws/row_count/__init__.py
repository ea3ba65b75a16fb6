"""Rules on the number of rows."""
