"""The tables of a new database."""

from django.db import connection
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder


def create_tables(targets: list[tuple[str, str]]) -> None:
    """As these migrations leave them, in a tenth of the time that running each one takes.

    An empty database has no rows for a migration to change, and none of ours adds any.
    """
    loader, recorder = MigrationLoader(None), MigrationRecorder(connection)
    applied = dict.fromkeys(key for target in targets for key in loader.graph.forwards_plan(target))
    recorder.ensure_schema()
    with connection.schema_editor() as editor:
        for model in loader.project_state(targets).apps.get_models():
            if model._meta.can_migrate(connection):
                editor.create_model(model)
        for app, name in applied:
            recorder.record_applied(app, name)
