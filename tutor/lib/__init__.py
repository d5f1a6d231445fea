"""Tables, text formats and folders. They know nothing of the tutor."""
