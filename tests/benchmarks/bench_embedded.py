"""The wait for the first word of a `metacrit` turn, against the first release's.

Takes five minutes on two cores.
"""

import asyncio
import json
import os
import subprocess
import sys
from pathlib import Path

from tutor.llm.calls import Call
from tutor.llm.client import Client
from tutor.llm.embedded import open_endpoint
from tutor.pipeline.context import fit
from tutor.pipeline.prompts import shipped
from tutor.pipeline.terms import GET_FEEDBACK, Request

ROOT, RELEASE = Path(__file__).parents[2], "912ae37"
SMOLLM2, SMOLLM3 = "HuggingFaceTB/SmolLM2-1.7B-Instruct", "HuggingFaceTB/SmolLM3-3B"
TASK = "Should students have a job after school?"

# 250 words, written for this benchmark with a learner's kinds of error.
DRAFT = """\
Many people says that students should have a job after school. I am agree with this idea \
because work teach things that a classroom cannot, and because money is important for many \
families.

First, a job makes you responsible. When my cousin started in a bakery, he had to wake up at \
five every Saturday. Before this he was always late and he never finish his homeworks. Now he \
is the best student of his class. This shows that all teenagers who work get better grades than \
the ones who stay at home.

Second, students can help there parents. The rent is more expensive every year, and a small \
salary can pay the bus, the books or the phone. When you pay something with your own money you \
take more care of it. Also you learn how to save for the university, which cost a lot in this \
country.

Some teachers think that working students are too tired for study. Maybe this is true if they \
work every night, but nobody is obligated to do it. A good boss will always understand when you \
have a exam, so this is not a real problem. Students who dont work only spend the afternoon \
with video games anyway.

In conclusion, I believe that every school should ask the students to find a job. They will be \
more responsible, they will help at home, and they will know what career they want in the \
future before it is too late to change."""


def first_word_seconds(source, draft, **env):
    """Of `ask`, which starts a server with an empty cache unless it is given one."""
    command = [
        sys.executable,
        "manage.py",
        "ask",
        GET_FEEDBACK,
        "--draft",
        draft,
        "--task",
        TASK,
        "--json",
    ]
    env = os.environ | {"PYTHONPATH": str(source), **env}
    result = json.loads(
        subprocess.run(command, cwd=source, env=env, stdout=subprocess.PIPE, check=True).stdout
    )
    steps = [step for step in result["steps"] if step["prompt_tokens"]]
    assert "synthesize" in [step["name"] for step in steps] and not result["missing"]
    read = sum(step["prompt_tokens"] - step["cached_tokens"] for step in steps)
    print(
        f"\n{result['reply']}\n\n{read} tokens read, "
        f"{sum(step['completion_tokens'] for step in steps)} written"
    )
    return result["first_word_ms"] / 1000


async def read_ahead(endpoint):
    async with Client(endpoint) as model:
        context = fit(
            Request(GET_FEEDBACK, draft=DRAFT, task=TASK), model, shipped().fill("system")
        )
        await model.complete(Call("read_ahead", context.opening(), max_tokens=1))


def test_the_first_word_comes_in_half_the_time(tmp_path, monkeypatch):
    draft, release = tmp_path / "draft.txt", tmp_path / "release"
    draft.write_text(DRAFT)
    release.mkdir()
    archive = subprocess.run(
        ["git", "archive", RELEASE], cwd=ROOT, stdout=subprocess.PIPE, check=True
    ).stdout
    subprocess.run(["tar", "-x"], cwd=release, input=archive, check=True)
    monkeypatch.delenv("TUTOR_SCORER")
    monkeypatch.delenv("TUTOR_LLAMA_SERVER")
    before = first_word_seconds(release, draft, TUTOR_LOCAL_MODEL=SMOLLM2)
    monkeypatch.setenv("TUTOR_LOCAL_MODEL", SMOLLM3)
    cold = first_word_seconds(ROOT, draft)
    with open_endpoint() as endpoint:
        asyncio.run(read_ahead(endpoint))
        given = {
            "OPENAI_BASE_URL": endpoint.base_url,
            "OPENAI_API_KEY": endpoint.api_key,
            "TUTOR_MODEL": SMOLLM3,
        }
        paused = first_word_seconds(ROOT, draft, **given, TUTOR_SMALL_MODEL="1")
    print(f"release {before:.1f} s, cold {cold:.1f} s, after a pause {paused:.1f} s")
    print(f"cold {cold / before:.2f}, after a pause {paused / before:.2f}")
    assert cold <= 0.6 * before and paused <= 0.35 * before
