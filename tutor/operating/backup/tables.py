"""Rows in and out of any table, as the models were at a given migration."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from django.db import connection, models
from django.db.migrations.loader import MigrationLoader
from django.db.models.functions import Cast

Table = type[models.Model]
Tables = dict[str, Table]
BATCH = 100
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")  # SQLite holds these, and PostgreSQL cannot


def are_known(migrations: Iterable[tuple[str, str]]) -> bool:
    return set(migrations) <= set(MigrationLoader(None).graph.nodes)


def tables_at(migrations: list[tuple[str, str]]) -> Tables:
    """With the tables behind many-to-many fields."""
    apps = MigrationLoader(None).project_state(migrations).apps
    return {
        model._meta.db_table: model
        for model in apps.get_models(include_auto_created=True)
        if model._meta.managed and not model._meta.proxy
    }


def fields_of(table: Table) -> dict[str, Any]:
    fields: Any = table._meta.local_concrete_fields
    return {field.column: field for field in fields if not field.generated}


def rows_of(table: Table) -> Iterator[tuple[Any, ...]]:
    """JSON is read as text, which tells its null from the database's."""
    values = [
        (
            Cast(field.attname, models.TextField())
            if isinstance(field, models.JSONField)
            else field.attname
        )
        for field in fields_of(table).values()
    ]
    return table._base_manager.order_by("pk").values_list(*values).iterator(_batch_size(table))


def fill(table: Table, columns: list[str], rows: Iterator[list[Any]]) -> None:
    """Not through the models, which would set the times anew."""
    quote = connection.ops.quote_name
    name, fields = quote(table._meta.db_table), [fields_of(table)[column] for column in columns]
    insert = (
        f"INSERT INTO {name} ({', '.join(map(quote, columns))}) VALUES "
        f"({', '.join(['%s'] * len(columns))})"
    )
    stored = (
        [_stored(field, value) for field, value in zip(fields, row, strict=True)] for row in rows
    )
    with connection.cursor() as cursor:
        cursor.execute(f"DELETE FROM {name}")  # a migration may have put rows there
        while batch := list(islice(stored, _batch_size(table))):
            cursor.executemany(insert, batch)


def _batch_size(table: Table) -> int:
    has_files = any(isinstance(field, models.BinaryField) for field in fields_of(table).values())
    return 1 if has_files else BATCH


def _stored(field: Any, value: Any) -> Any:
    if value is None:
        return None
    if isinstance(field, models.JSONField):
        return connection.ops.adapt_json_value(_storable(json.loads(value)), None)
    return field.get_db_prep_save(field.to_python(_storable(value)), connection)


def _storable(value: Any) -> Any:
    if connection.vendor == "sqlite":
        return value
    if isinstance(value, dict):
        return {_storable(key): _storable(each) for key, each in value.items()}
    if isinstance(value, list):
        return [_storable(each) for each in value]
    return _UNSTORABLE.sub("\ufffd", value) if isinstance(value, str) else value
