"""Django's PostgreSQL backend, made to outlive a restart of the server and to store any text."""
