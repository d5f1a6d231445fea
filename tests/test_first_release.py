"""What release 912ae37 wrote opens whole.

Never make these files again: they stand for what users have stored.

The database holds the studies that test_study_upgrade.py describes, and one turn that was still
queued. The evaluation was cut off after four of its eight answers. Old backups and an old scorer
are tested beside their features.
"""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path
from zipfile import ZipFile

import pytest
from django.urls import reverse

from survey.models import Study
from tests.support.evaluation_kit import Evaluation, choices, synthesis
from tests.support.fake_endpoint import REPLY
from tests.support.site import Site, wait_for

DATA = Path(__file__).parent / "data"


def row_counts(file):
    with closing(sqlite3.connect(file)) as database:
        tables = [
            name
            for (name,) in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")
        ]
        own = [name for name in tables if name.startswith(("accounts_", "survey_", "tutor_"))]
        return {
            name: database.execute(f"SELECT count(*) FROM {name}").fetchone()[0] for name in own
        }


@pytest.mark.system
def test_its_database_keeps_every_row_and_its_queued_turn_is_finished(fake, tmp_path):
    with ZipFile(DATA / "database-first-release.zip") as archive:
        file = archive.extract("tutor.sqlite3", tmp_path)
    before, site = row_counts(file), Site(tmp_path, fake)
    [queued] = site.rows("SELECT id FROM tutor_turn WHERE status = 'queued'")
    with site:
        ended = (
            "SELECT status, reply FROM tutor_turn WHERE id = ? AND status NOT IN ('queued', "
            "'running')"
        )
        assert wait_for(lambda: site.rows(ended, queued["id"]), 60) == [
            {"status": "done", "reply": REPLY}
        ]
    after = row_counts(file)
    assert before["survey_answer"] and not [
        name for name, count in before.items() if after[name] < count
    ]
    assert "Traceback" not in site.log


def holds(new, old):
    """A design may have gained fields since."""
    if isinstance(old, dict):
        return all(holds(new[key], value) for key, value in old.items())
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds, new, old))
    return new == old


def test_its_study_file_is_loaded_with_its_seed_and_its_whole_design(client, researcher):
    file = DATA / "study-first-release.json"
    client.force_login(researcher)
    with file.open("rb") as upload:
        assert client.post(reverse("survey:load_study"), {"file": upload}).status_code == 302
    study, saved = Study.objects.get(), json.loads(file.read_bytes())
    assert study.seed == saved["seed"] and holds(study.working_design, saved["design"])


def test_its_half_finished_evaluation_goes_on_and_keeps_its_answers(fake, tmp_path):
    fake.answers |= {
        "reply": "Answer: A",
        "synthesize": synthesis("Answer: A"),
    }  # the stored answers are the right ones
    evaluate = Evaluation(tmp_path)
    evaluate.write(choices(4))
    shutil.copytree(DATA / "evaluation-half-finished", evaluate.out)
    stored = evaluate.records()
    results = evaluate()["results"]
    assert evaluate.records()[:4] == stored and len(evaluate.records()) == 8
    assert [result["n"] for result in results.values()] == [4, 4]
    assert sum(result["score"] for result in results.values()) == 100
