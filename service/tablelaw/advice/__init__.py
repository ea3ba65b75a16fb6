"""Advice on a table: its decision rules and its normal form."""
