"""Checks of PostgreSQL, Redis and the workers."""

from collections.abc import Iterator
from typing import Any

from django.conf import settings
from django.db import connection

from tutor.backends.redis import client
from tutor.operating import workers
from tutor.operating.doctor.finding import Finding

FACTS = """
    SELECT current_setting('server_version'), current_setting('server_encoding'),
        current_setting('fsync'), current_setting('max_connections')::int,
        (SELECT count(*) FROM pg_stat_activity
            WHERE backend_type = 'client backend' OR datname IS NOT NULL),
        has_schema_privilege(current_schema(), 'CREATE'),
        pg_size_pretty(pg_database_size(current_database()))
"""


def postgresql() -> Iterator[Finding]:
    if connection.vendor != "postgresql":
        return
    import psycopg

    # The pool would hide why it failed.
    with psycopg.connect(**connection.get_connection_params()) as own:
        version, encoding, fsync, most, used, may_create, size = own.execute(FACTS).fetchall()[0]
    yield Finding(
        "ok",
        f"PostgreSQL {version} answers. It holds {size}, with {used} of {most} connections in use.",
    )
    if encoding != "UTF8":
        yield Finding(
            "fault",
            f"The database's encoding is {encoding}.",
            "Make one with: createdb -E UTF8 -T template0",
        )
    if not may_create:
        yield Finding(
            "fault",
            "This user may not make tables.",
            "Make the user in DATABASE_URL the database's owner.",
        )
    if fsync != "on":
        yield Finding(
            "warning",
            "fsync is off, so a power cut can lose answers.",
            "Set fsync = on in postgresql.conf.",
        )
    if used > 0.8 * most:
        yield Finding(
            "warning",
            "Few connections are left.",
            "Raise max_connections, or lower TUTOR_DATABASE_CONNECTIONS.",
        )


def redis() -> Iterator[Finding]:
    if not settings.REDIS_URL:
        return
    server: Any = client()
    # A replica or a full server answers a ping, but refuses this.
    server.set("tutor:doctor", 1, ex=1)
    yield Finding("ok", "Redis answers, and takes writes.")
    for queue, names in workers.alive().items():
        if names:
            yield Finding("ok", f"Workers for {queue}: {', '.join(names)}.")
        else:
            yield Finding(
                "fault",
                f"No worker takes {queue}.",
                "Start `metacrit-tutor worker` with the same REDIS_URL.",
            )
