"""Rough sets: approximations, reducts, rules and trees over equivalence classes."""
