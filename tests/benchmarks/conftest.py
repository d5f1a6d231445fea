import pytest


@pytest.fixture(scope="session", autouse=True)
def _shortcuts():
    """None: a benchmark measures what users run."""
