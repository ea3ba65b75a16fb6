"""Reads a table for the search for tolerance dependencies, with the shards of `audits`."""
