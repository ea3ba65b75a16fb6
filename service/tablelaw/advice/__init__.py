"""Gives advice on a table: its decision rules and its normal form."""
