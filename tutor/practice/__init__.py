"""Practice: the task bank, exams, the word bank, and progress over time."""
