"""Roll-ups: the total or count in a header equals that of its lines."""
