"""Teachers' own rubrics: their pages, their versions, and their part in a turn."""
