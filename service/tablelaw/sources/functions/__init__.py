"""SQL functions that each database spells in its own way."""
