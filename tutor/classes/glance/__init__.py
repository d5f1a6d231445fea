"""The class at a glance: its marks, the lesson that is going on, and its weak points.

More pupils or assignments make no more queries. A teacher's preview has no membership, so nothing
here counts it.
"""
