"""A teacher marks what pupils have handed in, and returns it. See docs/marking.md.

`tutor.marking` is another feature, which scores a table of essays.
"""
