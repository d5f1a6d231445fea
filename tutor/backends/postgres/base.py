from typing import Any

import psycopg
from django.db.backends.postgresql import base
from psycopg.conninfo import make_conninfo
from psycopg.pq import PGconn, Ping
from psycopg.types.json import Jsonb
from psycopg_pool import PoolTimeout

from tutor.backends.database import storable

BUSY_SECONDS = 30  # how long a request waits for a connection, if the server is there


class DatabaseWrapper(base.DatabaseWrapper):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.execute_wrappers.append(_with_storable_values)

    def get_new_connection(self, conn_params: dict[str, Any]) -> Any:
        """The pool's own health check sleeps longer after each dead connection, and a restart
        leaves them all dead.
        """
        connection = self._borrow(conn_params)
        if self.pool:
            try:
                self.pool.check_connection(connection)
            except psycopg.OperationalError:
                self.pool.putconn(connection)
                self.pool.check()
                return self._borrow(conn_params)
        return connection

    def _borrow(self, conn_params: dict[str, Any]) -> Any:
        """Fails soon when the server is away, and waits when it is only busy."""
        try:
            return super().get_new_connection(conn_params)
        except PoolTimeout:
            address = {
                name: conn_params.get(name)
                for name in ("host", "port", "user", "dbname", "connect_timeout")
            }
            if PGconn.ping(make_conninfo("", **address).encode()) != Ping.OK:
                raise psycopg.OperationalError("PostgreSQL does not answer.") from None
            return self.pool.getconn(timeout=BUSY_SECONDS)


def _with_storable_values(execute: Any, sql: str, params: Any, many: bool, context: Any) -> Any:
    """SQLite takes a NUL in text or JSON. PostgreSQL would refuse the whole statement."""
    return execute(sql, _storable(params), many, context)


def _storable(value: Any) -> Any:
    if isinstance(value, str):
        return value if value.isascii() and "\0" not in value else storable(value)
    if isinstance(value, Jsonb):
        return Jsonb(_storable(value.obj), dumps=value.dumps)
    if isinstance(value, dict):
        return {_storable(key): _storable(each) for key, each in value.items()}
    if isinstance(value, list):
        return [_storable(each) for each in value]
    return tuple(_storable(each) for each in value) if isinstance(value, tuple) else value
