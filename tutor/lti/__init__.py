"""LTI 1.3: signing in from a learning platform, and sending marks to its gradebook.

See docs/lti.md.
"""


class Refused(Exception):
    """Its text is for the person who followed the link."""
