"""Audits a table under a tolerance: rows that are close on some columns must be close on another.

Rows that are close on the determinants are *neighbours*. `audit` is the entry point. `plan`
resolves the settings, `execution` reads the table in shards, `shard_neighbours` finds each row's
neighbours, and `scoring` flags the rows that are far from theirs.
"""
