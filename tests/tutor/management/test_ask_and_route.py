import json
import os
import subprocess
import sys

import pytest
from django.core.management import CommandError

from tests.support.command_kit import run
from tests.support.pipeline_kit import ESSAY, sent
from tutor.llm import download, embedded
from tutor.llm.calls import ModelError

SMALLEST = "HuggingFaceTB/SmolLM2-135M-Instruct"


@pytest.fixture
def smallest():
    try:
        return download.fetch(SMALLEST)
    except ModelError as error:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{SMALLEST} is missing: {error}")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_ask_reports_the_turn_and_its_steps(fake, tmp_path, encoding):
    draft = f"{ESSAY} The café’s shut."
    (tmp_path / "draft.txt").write_bytes(draft.replace("\n", "\r\n").encode(encoding))
    [result] = run(
        "ask", "How good is it?", "--condition", "multi-agent", "--draft", tmp_path / "draft.txt"
    )
    assert (result["condition"], result["stage"], result["score"]) == (
        "multi-agent",
        "reflection",
        1,
    )
    assert draft in sent(fake, "assess")
    reply = result["steps"][-1]
    assert (reply["name"], reply["output"]) == ("reply", result["reply"])
    assert reply["started_ms"] <= result["first_word_ms"]


def test_ask_loads_nothing_between_its_rounds_of_calls(fake, tmp_path):
    (tmp_path / "draft.txt").write_text(ESSAY)
    options = ["How good is it?", "--condition", "multi-agent", "--draft", tmp_path / "draft.txt"]
    command = [sys.executable, "-m", "tests.support.file_openings", "ask", *options]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stderr.splitlines()
    ends = [place for place, line in enumerate(lines) if line.endswith(" done")]
    assert "reply" in lines[ends[-1]]
    assert [line for line in lines[ends[0] : ends[-1]] if line.startswith("opened ")] == []


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        ([" "], "empty"),
        (["a" * 20_001], "limit is 20,000"),
        (["Hi", "--draft", "nowhere.txt"], "nowhere.txt"),
    ],
)
def test_ask_refuses_bad_input_before_any_call(fake, args, cause):
    with pytest.raises(CommandError, match=cause):
        run("ask", *args)
    assert fake.requests == []


def test_with_no_model_the_message_says_why_and_what_to_set():
    with pytest.raises(CommandError, match=r"no such GGUF file.*OPENAI_API_KEY"):
        run("ask", "Hello")


def test_a_file_that_is_no_model_is_reported(monkeypatch, tmp_path):
    (tmp_path / "bad.gguf").write_text("not a model")
    monkeypatch.setenv("TUTOR_LOCAL_MODEL", str(tmp_path / "bad.gguf"))
    with pytest.raises(CommandError, match="could not load it"):
        run("ask", "Hello")


def test_the_fallback_model_is_used_and_remembered(monkeypatch, tmp_path, smallest, capsys):
    monkeypatch.delenv("TUTOR_LOCAL_MODEL")
    monkeypatch.setenv("TUTOR_CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(embedded, "DEFAULT", str(tmp_path / "absent.gguf"))
    monkeypatch.setattr(embedded, "FALLBACK", str(smallest))
    with embedded.open_endpoint() as endpoint:
        assert endpoint.model == smallest.stem
    assert "in place of" in capsys.readouterr().err
    assert embedded.describe() == f"{smallest} is ready"


def test_a_turn_runs_on_the_smallest_real_model(monkeypatch, tmp_path, smallest):
    monkeypatch.setenv("TUTOR_LOCAL_MODEL", SMALLEST)
    (tmp_path / "draft.txt").write_text(ESSAY)
    [result] = run("ask", "How good is my essay?", "--draft", tmp_path / "draft.txt")
    assert result["reply"].strip()
    assert result["missing"] == []
    assert result["score"] is None  # the scorer is off
    assert result["steps"][-1]["cached_tokens"] > 50


def test_route_needs_no_model_when_none_is_set(tmp_path):
    lines = [
        {"message": "give me a topic"},
        {"message": "hello", "history": ["Hi", "Welcome"], "draft": None},
    ]
    (tmp_path / "in.jsonl").write_text("\n\n".join(map(json.dumps, lines)))
    assert [line["stage"] for line in run("route", tmp_path / "in.jsonl")] == ["task", "none"]


def test_route_asks_the_endpoint_and_does_not_hide_its_failure(fake, tmp_path):
    (tmp_path / "in.jsonl").write_text('{"message": "hello"}')
    assert run("route", tmp_path / "in.jsonl") == [
        {"stage": "reflection", "asks_for_the_text": False}
    ]
    fake.fail("stage", 401)
    with pytest.raises(CommandError):
        run("route", tmp_path / "in.jsonl")


def test_route_names_the_line_that_is_wrong(tmp_path):
    (tmp_path / "in.jsonl").write_text('{"message": "hello"}\n{"text": "hi"}')
    with pytest.raises(CommandError, match="Line 2"):
        run("route", tmp_path / "in.jsonl")
