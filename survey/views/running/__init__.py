"""Looking after a study while people take part."""
