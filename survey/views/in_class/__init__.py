"""A study in a class, as its researchers, the teacher and the pupils see it."""
