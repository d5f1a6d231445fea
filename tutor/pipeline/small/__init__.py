"""A small model's turn about a draft.

It points and writes single sentences; the program does the rest.
"""
