"""The metrics of a table from night to night, and what is unusual in them."""
