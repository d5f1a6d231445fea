"""The model that answers when no endpoint is set."""

import http.client
import json
import os
import secrets
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from tutor.lib.folders import cache_dir
from tutor.llm import download
from tutor.llm.calls import ModelError
from tutor.llm.endpoint import Endpoint, configured
from tutor.llm.runtime import NoRuntime, Runtime, environment, runtimes

DEFAULT = "Qwen/Qwen3-4B-GGUF"
FALLBACK = "HuggingFaceTB/SmolLM3-3B"
EARLIER_FALLBACK = "HuggingFaceTB/SmolLM2-1.7B-Instruct"
CONTEXT_TOKENS = 8192
LOAD_DEADLINE_S = 300
CALL_DEADLINE_S = 900  # two cores need minutes to read a full context
ADVICE = (
    "Set OPENAI_API_KEY and TUTOR_MODEL for a hosted model, OPENAI_BASE_URL and TUTOR_MODEL for "
    "your own server, or TUTOR_LOCAL_MODEL to a GGUF file."
)


class NoModel(ModelError):
    learner_message = (
        "The tutor has no language model yet. Please tell the person who runs this site."
    )


@contextmanager
def open_endpoint(frozen: Sequence[str] = ()) -> Iterator[Endpoint]:
    """The endpoint that the environment names, or else the embedded model, running until the block
    ends.

    `frozen` names the embedded models of the studies that are running.
    """
    with ExitStack() as stack:
        yield configured() or _start_first_that_works(stack, frozen)


def describe(frozen: Sequence[str] = ()) -> str:
    """Which embedded model would answer, without downloading anything."""
    name, *others = _candidates(frozen)
    if download.is_here(name):
        return f"{name} is ready"
    if download.is_file_name(name):
        raise NoModel(f"TUTOR_LOCAL_MODEL names {name}, which does not exist. {ADVICE}")
    return f"{name} will be downloaded on first use" + (
        f". If that fails, {others[0]} answers" if others else ""
    )


def working_runtimes() -> list[Runtime]:
    try:
        return runtimes()
    except NoRuntime as cause:
        mend = (
            "Install OpenMP: `apt-get install libgomp1` on Debian or Ubuntu."
            if "libgomp" in str(cause)
            else ADVICE
        )
        raise NoModel(f"llama.cpp cannot run on this computer ({cause}). {mend}") from cause


def _candidates(frozen: Sequence[str]) -> list[str]:
    if chosen := _chosen():
        return [chosen]
    usual = [_fallback()] if _fallback_note().exists() else [DEFAULT, _fallback()]
    # A model that was given as a file cannot be found by its name.
    studied = [name for name in frozen if not download.is_file_name(name)]
    return list(dict.fromkeys([*(name for name in usual if name in studied), *studied, *usual]))


def _chosen() -> str:
    return os.environ.get("TUTOR_LOCAL_MODEL", "").strip()


def _fallback() -> str:
    """An upgrade neither changes a site's model nor starts a download.

    Trying the other once changes nothing.
    """
    if _fallback_note().exists():
        has_moved_on = _fallback_note().read_text(encoding="utf-8").startswith(f"{FALLBACK}\n")
    else:
        has_moved_on = download.is_here(FALLBACK)
    return EARLIER_FALLBACK if download.is_here(EARLIER_FALLBACK) and not has_moved_on else FALLBACK


def _fallback_note() -> Path:
    """The model in use, and on the last line why the default is not.

    Earlier releases wrote only that line.
    """
    return cache_dir() / "fallback-model.txt"


def _why_not_default() -> str:
    note = _fallback_note()
    return note.read_text(encoding="utf-8").rpartition("\n")[2] if note.exists() else ""


def _start_first_that_works(stack: ExitStack, frozen: Sequence[str]) -> Endpoint:
    failures: dict[str, str] = {}
    builds = working_runtimes()  # before gigabytes are downloaded for them
    for name in _candidates(frozen):
        try:
            endpoint = _start(stack, name, builds)
        except ModelError as error:
            failures[name] = " ".join(f"{name}: {error}".split())
            continue
        if not _chosen():
            if name == _fallback() and (reason := failures.get(DEFAULT) or _why_not_default()):
                _fallback_note().write_text(f"{name}\n{reason}", encoding="utf-8")
            _explain_choice(name, frozen, failures)
        return endpoint
    raise NoModel(f"No language model could be started. {'. '.join(failures.values())}. {ADVICE}")


def _explain_choice(name: str, frozen: Sequence[str], failures: dict[str, str]) -> None:
    lines = [
        f"A running study's model did not start. {failures[each]}."
        for each in failures
        if each in frozen
    ]
    if name in frozen:
        lines.append(f"Using {name}, which a running study is frozen with.")
    elif name != DEFAULT:
        lines.append(
            f"Using {name} in place of {_why_not_default()}. To try it again: "
            f"TUTOR_LOCAL_MODEL={DEFAULT}"
        )
        if name == EARLIER_FALLBACK:
            lines.append(
                f"{FALLBACK} gives better feedback. To change to it: TUTOR_LOCAL_MODEL={FALLBACK}"
            )
    for line in lines:
        print(line, file=sys.stderr)


def _start(stack: ExitStack, name: str, builds: list[Runtime]) -> Endpoint:
    path = download.fetch(name)
    model = path.stem if download.is_file_name(name) else name
    *faster, last = builds
    for runtime in faster:
        try:
            return stack.enter_context(_serve(model, path, runtime))
        except ModelError:
            print(f"{name} could not be loaded by {runtime}. Trying {last}.", file=sys.stderr)
    return stack.enter_context(_serve(model, path, last))


@contextmanager
def _serve(model: str, path: Path, runtime: Runtime) -> Iterator[Endpoint]:
    port, key = _free_port(), secrets.token_urlsafe(24)
    options = {"path": str(path), "port": port, "key": key, "context_tokens": CONTEXT_TOKENS}
    options |= {"program": runtime.program, "gpu": bool(runtime.gpu), "kernel": runtime.kernel}
    log_path = cache_dir() / "llama-server.log"
    command = [sys.executable, "-m", "tutor.llm.llama_server"]
    with (
        log_path.open("w") as log,
        subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=log, stderr=log, text=True, env=environment()
        ) as process,
    ):
        try:
            print(json.dumps(options), file=process.stdin, flush=True)
            _wait_until_loaded(process, port, log_path)
            yield Endpoint(
                base_url=f"http://127.0.0.1:{port}/v1",
                api_key=key,
                model=model,
                embedded=True,
                small=True,
                context_tokens=CONTEXT_TOKENS,
                max_in_flight=1,
                deadline_s=CALL_DEADLINE_S,
            )
        finally:
            # Otherwise it must live to stop the program, which it does when its input closes.
            if not runtime.program:
                process.kill()  # it holds no state


def _free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def _wait_until_loaded(process: "subprocess.Popen[str]", port: int, log_path: Path) -> None:
    deadline = time.monotonic() + LOAD_DEADLINE_S
    while process.poll() is None and time.monotonic() < deadline:
        if _is_healthy(port):
            return
        time.sleep(0.1)
    raise ModelError(f"llama.cpp could not load it (see {log_path})")


def _is_healthy(port: int) -> bool:
    # Unlike urllib, it ignores proxies.
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=2)
    try:
        connection.request("GET", "/health")
        return connection.getresponse().status == 200
    except OSError:
        return False
    finally:
        connection.close()
