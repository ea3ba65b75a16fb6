"""Discovers tolerance dependencies: rows that are close on some columns are close on another."""
