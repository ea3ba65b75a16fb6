"""The search for tolerance dependencies. What is close, and to whom, comes from `audits`."""
