"""Keeps the classes of a large decision table in partitions, on disk or on a cluster."""
