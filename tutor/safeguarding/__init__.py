"""A learner in danger: the check of every text that they send, the help contacts,
and the alerts.
"""
