"""Postgres, through one psycopg connection for each table."""
