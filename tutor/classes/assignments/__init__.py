"""Assignments: their times and rules, handing in, and copying them.

See docs/assignments.md.
"""
