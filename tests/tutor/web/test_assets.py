import gzip
from pathlib import Path

import pytest

from tutor.project.settings import SERVESTATIC_USE_FINDERS

SCRIPT = "/static/tutor/turn.js"
CONTENT = (Path(__file__).parents[3] / SCRIPT[1:]).read_bytes()


@pytest.fixture(autouse=True)
def _as_on_a_real_site(settings):
    settings.SERVESTATIC_USE_FINDERS = SERVESTATIC_USE_FINDERS


def test_a_script_comes_whole_in_part_or_not_at_all_as_the_browser_asks(client):
    whole = client.get(SCRIPT)
    assert (whole.status_code, whole.content) == (200, CONTENT)
    assert whole["Content-Type"].startswith("text/javascript")
    part = client.get(SCRIPT, headers={"Range": "bytes=3-9"})
    assert (part.status_code, part.content) == (206, CONTENT[3:10])
    assert client.get(SCRIPT, headers={"If-None-Match": whole["ETag"]}).status_code == 304
    assert client.head(SCRIPT)["Content-Length"] == str(len(CONTENT))


def test_scripts_and_pages_come_compressed_and_a_kept_copy_is_still_good(client, db):
    accepts = {"Accept-Encoding": "gzip, br"}
    whole = client.get(SCRIPT, headers=accepts)
    assert (whole["Content-Encoding"], gzip.decompress(whole.content)) == ("gzip", CONTENT)
    assert client.get(SCRIPT, headers=accepts | {"If-None-Match": whole["ETag"]}).status_code == 304
    assert client.get(SCRIPT, headers=accepts | {"Range": "bytes=0-999"}).content == CONTENT[:1000]
    assert b'type="password"' in gzip.decompress(
        client.get("/accounts/login/", headers=accepts).content
    )
