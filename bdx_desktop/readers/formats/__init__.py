"""One reader for each binary or vendor format."""
