"""The pages of the desk. Its own requests go to the JSON routes."""
