"""A participant's way through a study, from joining to leaving."""
