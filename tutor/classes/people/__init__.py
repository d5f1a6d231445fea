"""Who is in a class: its teachers, and the pupils of a class list."""
