"""An invited rater's pages. Nothing here may tell who wrote a text, in which arm, or when."""
