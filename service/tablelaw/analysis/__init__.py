"""The algorithms. They see counts and arrays, never a connection."""
