"""A study's life: its versions, its budget, its closing, and the record of its treatment."""
