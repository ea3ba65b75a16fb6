"""The normal form of a table, and its decomposition into the third."""
