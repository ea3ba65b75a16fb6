"""Read-only access to databases and files."""
