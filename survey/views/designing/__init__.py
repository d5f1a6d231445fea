"""Making and editing a study."""
