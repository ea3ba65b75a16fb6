"""The metadata store: tables that keep the history, and the views that users query."""
