"""Watches the statements that reach a source."""


class Watched:
    """Stands in for a snapshot, and notes each query by the method that ran it."""

    def __init__(self, snapshot, before=lambda _query: None):
        self._snapshot, self._before = snapshot, before
        self.sent = []

    def as_written(self):
        watched = Watched(self._snapshot.as_written(), self._before)
        watched.sent = self.sent
        return watched

    def __getattr__(self, name):
        found = getattr(self._snapshot, name)

        def noted(query):
            self.sent.append(name)
            self._before(query)
            return found(query)

        return noted if name in ("rows", "batches") else found
