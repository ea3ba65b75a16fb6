"""Searches for tolerance dependencies, with the closeness and neighbours of `tolerance.search`."""
