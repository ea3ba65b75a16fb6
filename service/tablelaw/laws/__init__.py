"""The kinds of law, each in a folder of its own, and what they share."""
