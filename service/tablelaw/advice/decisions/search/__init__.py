"""Computes approximations, reducts, rules and trees from equivalence classes (rough sets)."""
