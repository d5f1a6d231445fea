"""A study in a class.

The coursework is the pupil's, and is the same whatever they answer. A pupil who consents also has a
participant, whose own account holds a copy. The rest of `survey` sees only that participant.
"""
