"""A study's tables and results, blind rating, and answers that were collected elsewhere."""
