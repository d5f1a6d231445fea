"""Responses to a researcher's own questionnaires: reading, scoring and summing them up."""
