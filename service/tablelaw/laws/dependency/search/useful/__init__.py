"""`keep: useful`: the dependencies and keys that a person wants to read, each said once."""
