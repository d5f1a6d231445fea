"""A researcher's own questionnaires: when they are asked, their rules, forms and tables."""
