"""Decision tables read from a source, and their rules spelled as SQL."""
