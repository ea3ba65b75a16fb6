"""Orders: columns whose values ascend within each row."""
