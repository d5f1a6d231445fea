"""A writing tutor for learners of English."""
