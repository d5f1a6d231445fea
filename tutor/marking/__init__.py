"""Scoring a table of essays, and comparing the scores with people's.

It serves `assess` and the upload page.
"""
