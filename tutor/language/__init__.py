"""Words, rubrics and other knowledge of English that needs no language model. Imports no Django."""
