"""No test can reach a real endpoint or the user's own data: the environment is replaced before any
test is read.
"""

import functools
import os
import random
import secrets
import shutil
import tempfile
from contextlib import contextmanager, nullcontext
from pathlib import Path

import pytest

from tests.support import quick
from tests.support.site import MANAGE, PASSWORD, Site

_DATA = tempfile.mkdtemp(prefix="tutor-tests-")
for _name in list(os.environ):
    if (
        _name.startswith(("OPENAI_", "TUTOR_", "DATABASE_URL", "REDIS_URL"))
        and _name != "TUTOR_CACHE_DIR"
    ):
        del os.environ[_name]
os.environ["TUTOR_DATA_DIR"] = _DATA
# With no endpoint the embedded model is next, and a test that wants it must name one.
os.environ["TUTOR_LOCAL_MODEL"] = f"{_DATA}/tests-have-no-model.gguf"
os.environ["TUTOR_LLAMA_SERVER"] = "off"
# Or every site would load an encoder. Empty means the shipped weights.
os.environ["TUTOR_SCORER"] = "off"

# Files that take long start first, so that no core is left with one of them at the end.
LONG_FILES = (
    "test_faults", "test_ask_and_route", "test_fair_shares", "test_jobs", "test_deployment",
    "test_backup", "test_language_profile", "browser/", "test_blind_study", "test_permissions",
    "test_assess_command", "test_packaging", "test_wordnet", "test_serve", "test_turns",
    "test_scorer", "analysis/", "evaluation/",
)  # fmt: skip


def pytest_addoption(parser):
    parser.addoption(
        "--postgres",
        action="store_true",
        help="Run the tests that use Django's database on PostgreSQL.",
    )


@pytest.hookimpl(tryfirst=True)  # before -m reads the marks
def pytest_collection_modifyitems(config, items):
    for item in filter(_needs_a_system, items):
        item.add_marker("system")
    if hasattr(config, "workerinput"):  # under pytest-xdist
        items.sort(key=_place_in_line)
    if config.getoption("postgres"):
        others = {
            item
            for item in items
            if not _uses_database(item) or item.get_closest_marker("sqlite_is_enough")
        }
        config.hook.pytest_deselected(items=list(others))
        items[:] = [item for item in items if item not in others]


def _needs_a_system(item):
    return (
        item.nodeid.startswith(("tests/browser/", "tests/system/"))
        or "unstarted_site" in item.fixturenames
    )


def _place_in_line(item):
    places = (
        place
        for place, name in enumerate(LONG_FILES)
        if f"/{name}" in item.nodeid.partition("::")[0]
    )
    return next(places, len(LONG_FILES))


def _uses_database(item):
    return item.get_closest_marker("django_db") or {"db", "transactional_db"} & set(
        item.fixturenames
    )


def _use_database(database):
    from django.conf import settings
    from django.db import connections

    connections["default"].close()
    del connections["default"]
    settings.DATABASES["default"] = database
    connections.configure_settings(settings.DATABASES)


@contextmanager
def _on_postgres():
    from tests.support.services import Postgres
    from tutor.backends.environment import postgres

    with Postgres() as server:
        database = postgres(server.new_database())
        # A test's own threads may not give their connections back.
        database["OPTIONS"]["pool"]["max_size"] = 80
        _use_database(database | {"TEST": {"NAME": database["NAME"]}})
        yield


@pytest.fixture(scope="session")
def django_db_modify_db_settings(request, django_db_blocker):
    """Each process of pytest-xdist has a folder and a server of its own, so names need no suffix.

    The tables are made as a new site's are.
    """
    from tutor.management.base import migrate

    with _on_postgres() if request.config.getoption("postgres") else nullcontext():
        with django_db_blocker.unblock():
            migrate()
        yield


@pytest.fixture(scope="session")
def django_db_keepdb():
    """It goes with its folder."""
    return True


def pytest_configure(config):
    """pytest-django has read the settings already, in the user's environment."""
    from django.conf import settings

    from tutor.project.settings import ONE_PROCESS

    config.addinivalue_line(
        "markers", "system: needs a browser, a server, another program or a large model"
    )
    config.addinivalue_line(
        "markers", "sqlite_is_enough: slow, and other tests make its queries with --postgres"
    )
    # A file, as in real use: turns reach the database from threads of their own.
    names = {"NAME": f"{_DATA}/test.sqlite3", "TEST": {"NAME": f"{_DATA}/test.sqlite3"}}
    _use_database(ONE_PROCESS["database"] | names)
    settings.CHANNEL_LAYERS["default"], settings.CACHES["default"] = (
        ONE_PROCESS["layer"],
        ONE_PROCESS["cache"],
    )
    settings.DATABASE_URL = settings.REDIS_URL = ""
    settings.SECURE_SSL_REDIRECT = False
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
    settings.TUTOR_HELP_CONTACTS = settings.TUTOR_OPERATOR = settings.TUTOR_SITE_URL = (
        settings.EMAIL_HOST
    ) = ""


def pytest_unconfigure():
    shutil.rmtree(_DATA, ignore_errors=True)


@pytest.fixture(scope="session", autouse=True)
def _shortcuts():
    import httpcore2
    from django.conf import settings
    from django.db.models.signals import post_migrate

    quick.take_shortcuts()
    # Or Django's permissions, which we do not use, are made again after each test that commits.
    post_migrate.disconnect(dispatch_uid="django.contrib.auth.management.create_permissions")
    MANAGE[-1] = str(Path(quick.__file__).with_name("manage.py"))
    # On busy cores the model's threads mostly wait for each other.
    os.environ["TUTOR_LOCAL_THREADS"] = "1"
    # Or each client lists the files.
    settings.SERVESTATIC_USE_FINDERS = settings.SERVESTATIC_USE_STATIC_ROOT = False
    # Or each reads every certificate.
    httpcore2.default_ssl_context = functools.cache(httpcore2.default_ssl_context)


@pytest.fixture(autouse=True)
def _forget_rate_limits():
    from django.core.cache import cache

    cache.clear()


@pytest.fixture(autouse=True)
def _same_seeds(monkeypatch):
    """A study's seed decides who gets which arm, so a test's studies get the same ones each run."""
    monkeypatch.setattr(secrets, "randbelow", random.Random(0).randrange)


@pytest.fixture
def fake(monkeypatch):
    """A fake endpoint, set as the one to use."""
    from tests.support.fake_endpoint import FakeEndpoint

    with FakeEndpoint() as endpoint:
        for name, value in endpoint.env.items():
            monkeypatch.setenv(name, value)
        yield endpoint


@pytest.fixture
def owner(django_user_model):
    return django_user_model.objects.create_user("owner", password=PASSWORD)


@pytest.fixture
def outsider(django_user_model):
    return django_user_model.objects.create_user("outsider", password=PASSWORD)


@pytest.fixture
def researcher(django_user_model):
    return django_user_model.objects.create_user(
        "researcher", password=PASSWORD, is_researcher=True
    )


@pytest.fixture
def conversation(owner):
    return owner.conversations.create()


@pytest.fixture(scope="session")
def _empty_database(tmp_path_factory):
    """Migrated once, so that each site starts sooner."""
    folder = tmp_path_factory.mktemp("empty")
    Site(folder, fake=None).manage("retention")
    return folder / "tutor.sqlite3"


@pytest.fixture
def unstarted_site(fake, tmp_path, _empty_database):
    folder = tmp_path / "site"
    folder.mkdir()
    shutil.copy(_empty_database, folder)
    return Site(folder, fake)


@pytest.fixture
def site(unstarted_site):
    """A real `serve` process on the fake endpoint, with no accounts yet."""
    with unstarted_site as running:
        yield running
