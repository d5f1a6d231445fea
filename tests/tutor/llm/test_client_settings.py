import os

import pytest

from tutor.llm.endpoint import OPENAI_MODEL, OPENAI_URL, BadSetting, Endpoint, configured

LOCAL = {"OPENAI_BASE_URL": "http://localhost:11434/v1", "TUTOR_MODEL": "qwen3"}


@pytest.fixture
def read(monkeypatch):
    def with_only(**variables):
        with monkeypatch.context() as patch:
            patch.setattr(os, "environ", variables)
            return configured()

    return with_only


def test_with_no_key_and_no_address_there_is_no_endpoint(read):
    assert read(TUTOR_MODEL="qwen3", OPENAI_API_KEY=" ", OPENAI_BASE_URL="") is None


def test_a_key_alone_means_openai(read):
    assert read(OPENAI_API_KEY="sk-abc\n") == Endpoint(OPENAI_URL, "sk-abc", OPENAI_MODEL)


@pytest.mark.parametrize("ending", ["", "/", "/chat/completions"])
def test_an_address_needs_no_key(read, ending):
    url = LOCAL["OPENAI_BASE_URL"]
    assert read(**LOCAL | {"OPENAI_BASE_URL": url + ending}) == Endpoint(url, "", "qwen3")


def test_the_other_settings_are_read(read):
    endpoint = read(
        **LOCAL,
        TUTOR_SMALL_MODEL="True",
        TUTOR_CONTEXT_TOKENS="8192",
        TUTOR_MAX_IN_FLIGHT="2",
        TUTOR_CALL_DEADLINE="7.5",
        TUTOR_EXTRA_BODY='{"seed": 1}',
    )
    assert (endpoint.small, endpoint.context_tokens, endpoint.max_in_flight) == (True, 8192, 2)
    assert (endpoint.deadline_s, endpoint.extra_body) == (7.5, {"seed": 1})


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("TUTOR_MODEL", ""),
        ("OPENAI_BASE_URL", "localhost:11434"),
        ("OPENAI_BASE_URL", "http://localhost:port/v1"),
        ("OPENAI_API_KEY", "sk-“abc”"),
        ("TUTOR_SMALL_MODEL", "maybe"),
        ("TUTOR_CONTEXT_TOKENS", "8k"),
        ("TUTOR_MAX_IN_FLIGHT", "0"),
        ("TUTOR_CALL_DEADLINE", "nan"),
        ("TUTOR_EXTRA_BODY", "[1]"),
    ],
)
def test_a_bad_setting_is_named(read, name, value):
    with pytest.raises(BadSetting, match=name):
        read(**LOCAL | {name: value})


def test_the_address_that_is_shown_holds_no_password():
    assert (
        Endpoint("https://me:hunter2@llm.example/v1?key=abc", "", "m").address
        == "https://llm.example/v1"
    )
