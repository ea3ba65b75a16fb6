"""The search for minimal dependencies and keys, and their measures."""
