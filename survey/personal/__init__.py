"""A person's own data: downloading it, erasing it, and how long it is kept."""
