"""Rating by invited raters: who rates, which drafts they get, and what their ratings come to."""
