"""The writing desk: versions of a draft, notes on its words, and practice."""
