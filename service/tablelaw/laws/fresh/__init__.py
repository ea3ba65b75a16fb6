"""Rules on the age of the newest row."""
