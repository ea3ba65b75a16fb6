"""DuckDB databases, and the files and data frames that DuckDB reads."""
