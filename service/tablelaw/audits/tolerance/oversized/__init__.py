"""Finds neighbours in a shard that outgrows memory, by sorting its rows on disk."""
