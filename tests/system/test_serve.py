"""Starting the site, and what an operator is told when it cannot start."""

import re
import socket
import stat

import httpx2
import pytest

from tests.support.fake_endpoint import FakeEndpoint
from tests.support.learner import Learner
from tests.support.site import Site


def refusal(site, *args):
    done = site.manage(*args, check=False)
    assert done.returncode != 0 and done.stdout == ""
    assert "Traceback" not in done.stderr
    return done.stderr


@pytest.fixture(scope="module")
def new_site(tmp_path_factory):
    with FakeEndpoint() as fake, Site(tmp_path_factory.mktemp("site") / "new", fake) as site:
        yield site


def test_a_first_start_has_no_default_account_and_says_how_to_get_a_researchers(new_site):
    assert new_site.rows("SELECT * FROM accounts_user WHERE is_researcher OR is_superuser") == []
    assert "researcher YOUR_NAME" in new_site.log
    assert f"{new_site.url}/accounts/" in new_site.manage("researcher", "ada").stdout


def test_pages_and_their_files_come_from_the_site_alone(new_site):
    page = httpx2.get(f"{new_site.url}/accounts/login/", trust_env=False)
    assert page.headers["content-security-policy"].startswith("default-src 'self';")
    stylesheet = re.search(r'"(/static/[^"]+\.css)"', page.text)[1]
    assert httpx2.get(new_site.url + stylesheet, trust_env=False).status_code == 200


def test_the_secret_key_is_private_and_readers_do_not_block_the_writer(new_site):
    Learner(new_site)
    assert stat.S_IMODE((new_site.folder / "secret-key").stat().st_mode) == 0o600
    assert new_site.rows("PRAGMA journal_mode") == [{"journal_mode": "wal"}]


def test_a_reset_request_with_no_mail_server_shows_its_link_nowhere(new_site):
    learner = Learner(new_site)
    new_site.rows(
        "UPDATE accounts_user SET email = 'ada@example.org' WHERE username = ?", learner.name
    )
    learner.submit_form("password/reset", email="ada@example.org")
    assert (
        "/reset/key/" not in learner.http.get("/accounts/password/reset/done/").text + new_site.log
    )


def test_a_second_server_on_the_same_data_is_refused(new_site):
    assert "Another server is using" in refusal(new_site, "serve", "--port", "0")


def test_a_busy_port_is_reported_before_the_model_is_looked_for(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as busy:
        port = str(busy.getsockname()[1])
        assert refusal(Site(tmp_path, fake=None), "serve", "--port", port).startswith(
            f"Port {port} is in use"
        )


def test_with_no_model_serve_says_why_and_what_to_set(tmp_path):
    message = refusal(Site(tmp_path, fake=None), "serve", "--port", "0", "--json")
    assert "tests-have-no-model.gguf" in message and "OPENAI_API_KEY" in message


@pytest.mark.parametrize(
    ("name", "value"),
    [("TUTOR_SITE_URL", "tutor.example"), ("TUTOR_EMAIL_PORT", "x"), ("TUTOR_DATA_DIR", __file__)],
)
def test_a_bad_setting_is_named(tmp_path, name, value):
    assert name in refusal(Site(tmp_path, fake=None, **{name: value}), "serve", "--port", "0")


def test_a_damaged_database_is_named_and_left_as_it_is(tmp_path):
    (tmp_path / "tutor.sqlite3").write_text("not a database " * 100)
    assert "tutor.sqlite3 cannot be used" in refusal(Site(tmp_path, fake=None), "researcher", "ada")
    assert (tmp_path / "tutor.sqlite3").read_text() == "not a database " * 100
