"""Redis, Celery, the database, the cache, the channel layers and the logs."""
