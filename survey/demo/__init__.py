"""A demonstration study, filled with simulated people."""
