"""Implements the theory of relational design: closures, covers, keys and normal forms."""
