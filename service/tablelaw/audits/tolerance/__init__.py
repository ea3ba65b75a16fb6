"""Reads a table for an audit: whole, in shards, or as a crowd on disk."""
