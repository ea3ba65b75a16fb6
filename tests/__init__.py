"""A package, so that no installed one of the same name hides `tests.support`."""
