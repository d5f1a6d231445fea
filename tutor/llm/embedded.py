"""The model that answers when no endpoint is set."""

import http.client
import json
import os
import secrets
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from tutor.folders import cache_dir
from tutor.llm import download
from tutor.llm.calls import ModelError
from tutor.llm.endpoint import Endpoint, configured

DEFAULT = "Qwen/Qwen3-4B-GGUF"
FALLBACK = "HuggingFaceTB/SmolLM2-1.7B-Instruct"
CONTEXT_TOKENS = 8192
LOAD_DEADLINE_S = 300
CALL_DEADLINE_S = 900  # two cores need minutes to read a full context
ADVICE = (
    "Set OPENAI_API_KEY and TUTOR_MODEL for a hosted model, OPENAI_BASE_URL and TUTOR_MODEL for your own server, "
    "or TUTOR_LOCAL_MODEL to a GGUF file."
)


class NoModel(ModelError):
    learner_message = "The tutor has no language model yet. Please tell the person who runs this site."


@contextmanager
def open_endpoint() -> Iterator[Endpoint]:
    """The endpoint that the environment names, or else the embedded model, running until the block ends."""
    with ExitStack() as stack:
        yield configured() or _start_first_that_works(stack)


def describe() -> str:
    """Which embedded model would answer, without downloading anything."""
    name = _candidates()[0]
    is_here = download.place_of(name).is_file()
    if download.is_file_name(name) and not is_here:
        raise NoModel(f"TUTOR_LOCAL_MODEL names {name}, which does not exist. {ADVICE}")
    _try_runtime()
    return f"{name} is ready" if is_here else f"{name} will be downloaded on first use"


def _try_runtime() -> None:
    """In a child process, since a build for another processor crashes."""
    tried = subprocess.run([sys.executable, "-c", "import xllamacpp"], capture_output=True, text=True, errors="replace")
    if tried.returncode:
        cause = tried.stderr.strip().rpartition("\n")[2] or f"it ended with status {tried.returncode}"
        mend = "Install OpenMP: `apt-get install libgomp1` on Debian or Ubuntu." if "libgomp" in cause else ADVICE
        raise NoModel(f"llama.cpp cannot run on this computer ({cause}). {mend}")


def _candidates() -> list[str]:
    if chosen := os.environ.get("TUTOR_LOCAL_MODEL", "").strip():
        return [chosen]
    return [FALLBACK] if _fallback_note().exists() else [DEFAULT, FALLBACK]


def _fallback_note() -> Path:
    return cache_dir() / "fallback-model.txt"


def _start_first_that_works(stack: ExitStack) -> Endpoint:
    failures: list[str] = []
    for name in _candidates():
        if not download.is_file_name(name) and not download.place_of(name).is_file():
            _try_runtime()  # before gigabytes are downloaded for it
        try:
            endpoint = stack.enter_context(_serve(name))
        except ModelError as error:
            failures.append(f"{name}: {error}")
            continue
        if failures:
            _fallback_note().write_text(failures[0], encoding="utf-8")
        if name == FALLBACK and not os.environ.get("TUTOR_LOCAL_MODEL"):
            reason = _fallback_note().read_text(encoding="utf-8")
            print(f"Using {name} in place of {reason}. To try it again: TUTOR_LOCAL_MODEL={DEFAULT}", file=sys.stderr)
        return endpoint
    raise NoModel(f"No language model could be started. {'. '.join(failures)}. {ADVICE}")


@contextmanager
def _serve(name: str) -> Iterator[Endpoint]:
    path, port, key = download.fetch(name), _free_port(), secrets.token_urlsafe(24)
    options = {"path": str(path), "port": port, "key": key, "context_tokens": CONTEXT_TOKENS}
    log_path = cache_dir() / "llama-server.log"
    command = [sys.executable, "-m", "tutor.llm.llama_server"]
    with (
        log_path.open("w") as log,
        subprocess.Popen(command, stdin=subprocess.PIPE, stdout=log, stderr=log, text=True) as process,
    ):
        try:
            print(json.dumps(options), file=process.stdin, flush=True)
            _wait_until_loaded(process, port, log_path)
            yield Endpoint(
                base_url=f"http://127.0.0.1:{port}/v1",
                api_key=key,
                model=path.stem if download.is_file_name(name) else name,
                embedded=True,
                small=True,
                context_tokens=CONTEXT_TOKENS,
                max_in_flight=1,
                deadline_s=CALL_DEADLINE_S,
            )
        finally:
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
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=2)  # unlike urllib, it ignores proxies
    try:
        connection.request("GET", "/health")
        return connection.getresponse().status == 200
    except OSError:
        return False
    finally:
        connection.close()
