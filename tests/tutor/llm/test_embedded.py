"""Which model starts, how it is fetched, and which llama.cpp runs it."""

import json
import os
import shutil
import socket
from functools import partial
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import urlsplit

import httpx2
import pytest
from huggingface_hub import constants, hf_api, hf_hub_download

from survey.editing.template import paper_design
from survey.studies.versions import create_study
from tests.support.designer import move
from tests.support.doctor_kit import doctor
from tests.support.fake_hub import FakeHub, tiny_smollm3
from tests.support.fake_llama_server import install_program
from tests.support.services import program
from tests.support.site import wait_for
from tutor.llm import convert, download, embedded, kernel, runtime
from tutor.llm.calls import ModelError
from tutor.models import Setup
from tutor.turns.model import frozen_embedded_models

SMOLLM2, SMOLLM3 = "HuggingFaceTB/SmolLM2-1.7B-Instruct", "HuggingFaceTB/SmolLM3-3B"
FIRST, SECOND = "model-00001-of-00002.safetensors", "model-00002-of-00002.safetensors"
EVERY_INSTRUCTION = " | ".join(f"{name} = 1" for name in runtime.INSTRUCTIONS)
RELEASES_NOTE = "Qwen/Qwen3-4B-GGUF: it could not be downloaded and stored (403 Forbidden)"


@pytest.fixture
def hub(monkeypatch, tmp_path):
    with FakeHub() as hub:
        hub.models = dict.fromkeys([SMOLLM2, SMOLLM3], tiny_smollm3())
        monkeypatch.setattr(hf_api.api, "endpoint", hub.url)
        monkeypatch.setattr(constants, "ENDPOINT", hub.url)
        monkeypatch.setattr(
            constants,
            "HUGGINGFACE_CO_URL_TEMPLATE",
            hub.url + "/{repo_id}/resolve/{revision}/{filename}",
        )
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "shared"))
        monkeypatch.setenv("TUTOR_CACHE_DIR", str(tmp_path / "cache"))
        monkeypatch.delenv("TUTOR_LOCAL_MODEL")
        yield hub


def started(*frozen):
    with embedded.open_endpoint(frozen) as endpoint:
        return endpoint.model


def stored(tmp_path):
    return sorted(
        path.name for path in (tmp_path / "cache/models").iterdir() if path.suffix != ".lock"
    )


def post(endpoint, path, **body):
    url, key = (
        endpoint.base_url.removesuffix("/v1") + path,
        {"Authorization": f"Bearer {endpoint.api_key}"},
    )
    return httpx2.post(url, json=body, headers=key, trust_env=False).raise_for_status().json()


@pytest.mark.parametrize("lists", [True, False])
def test_smollm3_starts_where_qwen_cannot_be_had_and_leaves_no_source(hub, tmp_path, capsys, lists):
    hub.lists = lists
    assert started() == SMOLLM3
    assert "in place of Qwen/Qwen3-4B-GGUF" in capsys.readouterr().err
    assert stored(tmp_path) == ["HuggingFaceTB--SmolLM3-3B.gguf"]
    assert not list((tmp_path / "shared").rglob("*.safetensors"))
    download.fetch(SMOLLM2)  # as for one comparison
    assert embedded.describe() == f"{SMOLLM3} is ready"


def test_its_prompt_has_no_date_and_a_begun_answer_is_continued(hub):
    messages = [
        {"role": "user", "content": "Which?"},
        {"role": "assistant", "content": "Sentence ["},
    ]
    with embedded.open_endpoint() as endpoint:
        prompt = post(endpoint, "/apply-template", messages=messages)["prompt"]
        assert (
            prompt == "<|im_start|>user\nWhich?<|im_end|>\n"
            "<|im_start|>assistant\n<think>\n\n</think>\nSentence ["
        )
        tokens = post(endpoint, "/tokenize", content="<|im_start|>th<think>", add_special=True)[
            "tokens"
        ]
        assert tokens == [257, 256, 259]


@pytest.mark.parametrize("shared", ["", "You are a writing tutor for learners of English. " * 3])
def test_the_draft_is_still_read_after_questions_that_do_not_show_it(hub, shared):
    def cached(text):
        messages = [{"role": "user", "content": shared + text}]
        return post(endpoint, "/v1/chat/completions", messages=messages, max_tokens=1)["timings"][
            "cache_n"
        ]

    draft = "Dogs are good pets. " * 30
    with embedded.open_endpoint() as endpoint:
        for text in (f"{draft} Which sentence?", "Is it so? Dogs bark.", "Is it so? Cats fly."):
            cached(text)
        assert cached(f"{draft} Why?") > len(draft)


def test_a_site_with_smollm2_keeps_it_until_its_operator_chooses_otherwise(
    hub, tmp_path, monkeypatch, capsys
):
    earlier = download.fetch(SMOLLM2)
    (tmp_path / "cache/fallback-model.txt").write_text(RELEASES_NOTE)
    assert started() == SMOLLM2
    assert f"TUTOR_LOCAL_MODEL={SMOLLM3}" in capsys.readouterr().err
    assert not download.is_here(SMOLLM3)
    monkeypatch.setenv("TUTOR_LOCAL_MODEL", SMOLLM3)
    assert started() == SMOLLM3
    monkeypatch.delenv("TUTOR_LOCAL_MODEL")
    assert embedded.describe() == f"{SMOLLM2} is ready"
    earlier.unlink()
    assert embedded.describe() == f"{SMOLLM3} is ready"


def test_a_frozen_study_gets_its_model_back_with_an_empty_cache(
    db, client, researcher, fake, hub, monkeypatch
):
    client.force_login(researcher)
    move(client, create_study(paper_design(), researcher), "open")
    Setup.objects.update(provider="", model=SMOLLM2)
    for name in fake.env:
        monkeypatch.delenv(name)
    assert f"{SMOLLM2} will be downloaded" in doctor("model", "ok")
    assert started(*frozen_embedded_models()) == SMOLLM2


def test_a_study_whose_model_cannot_be_had_does_not_stop_the_site(hub, capsys):
    del hub.models[SMOLLM2]
    assert started(SMOLLM2) == SMOLLM3
    assert "A running study's model did not start" in capsys.readouterr().err


def test_a_full_disk_is_reported_before_any_weights_are_downloaded(hub, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda path: SimpleNamespace(free=300_000_000))
    with pytest.raises(
        embedded.NoModel, match=r"needs 0.5 GB of free disk space .* has 0.3 GB.*TUTOR_CACHE_DIR"
    ):
        started()
    assert FIRST not in hub.sent


def test_an_interrupted_download_keeps_its_whole_files(hub, tmp_path):
    hub.refused = {SECOND}
    with pytest.raises(ModelError, match="could not be downloaded"):
        download.fetch(SMOLLM3)
    assert stored(tmp_path) == ["HuggingFaceTB--SmolLM3-3B.download"]
    hub.refused = set()
    download.path_of(SMOLLM3).with_suffix(".partial").write_text("left by kill -9")
    assert started() == SMOLLM3
    assert hub.sent.count(FIRST) == 1
    assert stored(tmp_path) == ["HuggingFaceTB--SmolLM3-3B.gguf"]


def test_damaged_weights_are_reported_and_not_kept(hub, tmp_path):
    hub.models[SMOLLM3] = tiny_smollm3() | {SECOND: b"cut off"}
    with pytest.raises(ModelError, match="could not be converted"):
        download.fetch(SMOLLM3)
    assert stored(tmp_path) == []


def test_another_kind_of_model_is_refused_before_its_weights_are_downloaded(hub):
    hub.models["someone/other"] = tiny_smollm3() | {"config.json": b'{"model_type": "gemma"}'}
    with pytest.raises(ModelError, match="choose one with a GGUF file"):
        download.fetch("someone/other")
    assert FIRST not in hub.sent


def test_weights_in_the_users_own_hub_cache_are_used_and_stay(hub):
    own = hf_hub_download(SMOLLM3, FIRST)
    download.fetch(SMOLLM3)
    assert Path(own).is_file() and hub.sent.count(FIRST) == 1


def test_a_ready_made_file_is_taken_as_it_is(hub, tmp_path):
    hub.models[embedded.DEFAULT] = {
        "Qwen3-4B-Q8_0.gguf": b"large",
        "Qwen3-4B-Q4_K_M.gguf": b"small",
    }
    assert download.fetch(embedded.DEFAULT).read_bytes() == b"small"
    assert stored(tmp_path) == ["Qwen--Qwen3-4B-GGUF.gguf"]


@pytest.fixture
def install(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    monkeypatch.delenv("TUTOR_LLAMA_SERVER")
    monkeypatch.setenv("CC", "no-such-compiler")
    return partial(install_program, tmp_path)


@pytest.mark.parametrize(
    ("build", "setting", "said"),
    [
        ({}, "", "is the xllamacpp wheel, on "),
        ({}, "llama-server", "llama-server, on the processor with its basic instructions"),
        (
            {"instructions": EVERY_INSTRUCTION},
            "",
            "llama-server, on the processor with AVX2, AVX_VNNI, AVX512",
        ),
        (
            {"device": "CUDA0: NVIDIA T4", "instructions": EVERY_INSTRUCTION},
            "",
            "llama-server, on NVIDIA T4 (CUDA0)",
        ),
        ({"device": "CUDA0: NVIDIA T4"}, "off", "is the xllamacpp wheel, on "),
    ],
)
def test_the_faster_build_is_used_and_doctor_names_it(
    db, hub, install, monkeypatch, build, setting, said
):
    install(**build)
    monkeypatch.setenv("TUTOR_LLAMA_SERVER", setting)
    assert said in doctor("model", "ok")


def test_doctor_names_the_instructions_that_go_unused(db, hub, install, monkeypatch, tmp_path):
    (tmp_path / "cpuinfo").write_text("flags : sse3 avx2 avx512f")
    monkeypatch.setattr(runtime, "CPU_INFO", tmp_path / "cpuinfo")
    monkeypatch.setenv("TUTOR_LLAMA_SERVER", str(install(instructions="AVX2 = 1")))
    assert "faster with this processor's AVX512." in doctor("model", "ok")


def test_a_named_program_that_is_missing_is_reported(hub, monkeypatch):
    monkeypatch.setenv("TUTOR_LLAMA_SERVER", "no/such/llama-server")
    with pytest.raises(embedded.NoModel, match="TUTOR_LLAMA_SERVER names no/such/llama-server"):
        started()


def test_a_program_gets_its_key_in_private_and_ends_with_the_command(hub, install):
    server = install(instructions=EVERY_INSTRUCTION)
    with embedded.open_endpoint() as endpoint:
        arguments, key = json.loads(server.with_suffix(".json").read_text())
    assert key == endpoint.api_key and key not in " ".join(arguments)
    with socket.socket() as probe:
        wait_for(lambda: probe.connect_ex(("127.0.0.1", urlsplit(endpoint.base_url).port)))


def test_the_wheel_takes_over_from_a_program_that_cannot_load_the_model(hub, install, capsys):
    install(instructions=EVERY_INSTRUCTION, broken=True)
    assert started() == SMOLLM3
    assert "Trying the xllamacpp wheel" in capsys.readouterr().err


@pytest.fixture
def source(monkeypatch, tmp_path):
    """A copy of the kernel's source, for a test to change."""
    if not runtime.CPU_INFO.exists() or "avx2" not in runtime.CPU_INFO.read_text().split():
        pytest.skip("The kernel is for x86 Linux.")
    program("cc")
    monkeypatch.delenv("TUTOR_LLAMA_SERVER")
    monkeypatch.setattr(kernel, "SOURCE", Path(shutil.copy(kernel.SOURCE, tmp_path)))
    return kernel.SOURCE


def likeliest_tokens():
    with embedded.open_endpoint() as endpoint:
        letter = "root ::= [a-z]"  # after half of a character, the server gives no probabilities
        answer = post(
            endpoint,
            "/completion",
            prompt="Dogs are pets. " * 5,
            n_predict=1,
            n_probs=5,
            grammar=letter,
        )
    return {
        each["id"]: each["logprob"]
        for each in answer["completion_probabilities"][0]["top_logprobs"]
    }


@pytest.mark.parametrize("hidden", ["", "avx512_vnni"])
@pytest.mark.system
def test_the_kernel_reads_the_prompt_and_changes_no_answer(
    db, hub, source, monkeypatch, tmp_path, hidden
):
    (tmp_path / "cpuinfo").write_text(runtime.CPU_INFO.read_text().replace(hidden, ""))
    monkeypatch.setattr(runtime, "CPU_INFO", tmp_path / "cpuinfo")
    monkeypatch.setattr(convert, "NARROW", 0)  # for Q4_0 weights
    monkeypatch.setenv("TUTOR_LOCAL_MODEL", SMOLLM3)
    called, line = tmp_path / "called", "int blocks = length / 32;"
    source.write_text(
        "#include <stdio.h>\n"
        + source.read_text().replace(line, f'{line} fclose(fopen("{called}", "w"));')
    )
    assert "wheel and the tutor's kernel, on the processor with AVX2" in doctor("model", "ok")
    called.unlink()
    monkeypatch.setenv("CC", "no-such-compiler")  # it is built only once
    with_kernel = likeliest_tokens()
    assert called.exists()
    monkeypatch.setenv("TUTOR_LLAMA_SERVER", "off")
    assert with_kernel == pytest.approx(likeliest_tokens(), abs=0.01)


@pytest.mark.parametrize(
    ("code", "said"),
    [
        ("not C", "it did not compile"),
        (f"void {kernel.FUNCTION}() {{}}", "it did not give the wheel's results"),
    ],
)
@pytest.mark.system
def test_the_wheel_runs_alone_if_the_kernel_is_faulty(db, hub, source, code, said):
    source.write_text(code)
    report = doctor("model", "ok")
    assert "is the xllamacpp wheel, on " in report and said in report
