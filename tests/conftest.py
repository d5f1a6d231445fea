"""No test can reach a real endpoint or the user's own data: the environment is replaced before any test is read."""

import os
import shutil
import tempfile

import pytest

from tests.site import PASSWORD, Site

_DATA = tempfile.mkdtemp(prefix="tutor-tests-")
for _name in list(os.environ):
    if _name.startswith(("OPENAI_", "TUTOR_", "DATABASE_URL", "REDIS_URL")) and _name != "TUTOR_CACHE_DIR":
        del os.environ[_name]
os.environ["TUTOR_DATA_DIR"] = _DATA
# With no endpoint the embedded model is next, and a test that wants it must name one.
os.environ["TUTOR_LOCAL_MODEL"] = f"{_DATA}/tests-have-no-model.gguf"


def pytest_configure():
    """pytest-django has read the settings already, in the user's environment."""
    from django.conf import settings

    # A file, as in real use: turns reach the database from threads of their own.
    database = settings.DATABASES["default"]
    database["NAME"] = f"{_DATA}/tutor.sqlite3"
    database.setdefault("TEST", {})["NAME"] = f"{_DATA}/test.sqlite3"
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
    settings.TUTOR_HELP_CONTACTS = settings.TUTOR_OPERATOR = settings.TUTOR_SITE_URL = settings.EMAIL_HOST = ""


def pytest_unconfigure():
    shutil.rmtree(_DATA, ignore_errors=True)


@pytest.fixture(autouse=True)
def _forget_rate_limits():
    from django.core.cache import cache

    cache.clear()


@pytest.fixture
def fake(monkeypatch):
    """A fake endpoint, set as the one to use."""
    from tests.fake_endpoint import FakeEndpoint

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
    return django_user_model.objects.create_user("researcher", password=PASSWORD, is_researcher=True)


@pytest.fixture
def conversation(owner):
    return owner.conversations.create()


@pytest.fixture(scope="session")
def _empty_database(tmp_path_factory):
    """Migrated once, so that each site starts sooner."""
    folder = tmp_path_factory.mktemp("empty")
    Site(folder, fake=None).manage("migrate", "--skip-checks")
    return folder / "tutor.sqlite3"


@pytest.fixture
def site(fake, tmp_path, _empty_database):
    """A real `serve` process on the fake endpoint, with no accounts yet."""
    folder = tmp_path / "site"
    folder.mkdir()
    shutil.copy(_empty_database, folder)
    with Site(folder, fake) as running:
        yield running
