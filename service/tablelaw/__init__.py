"""Finds the rules that a database's tables obey and the rows that break them."""
