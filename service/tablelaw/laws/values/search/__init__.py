"""Tells rare values from mistakes."""
