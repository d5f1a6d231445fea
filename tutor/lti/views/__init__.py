"""The pages of a launch, of the operator, and of a class that is tied to a course."""
