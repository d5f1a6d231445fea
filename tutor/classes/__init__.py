"""Classes: a teacher, pupils who join by a code, and the work that the teacher may read.

See docs/classes.md.
"""
