"""What a run finds, as plain values that every layer can share."""
