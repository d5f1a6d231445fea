"""llama.cpp's server as a child process, so that its memory and its crashes stay out of the web
process.

It reads its options from the first line of its input, since arguments would show the key to other
users. It ends when its input does, which happens even if the parent is killed.
"""

import ctypes
import json
import os
import signal
import subprocess
import sys
import threading
from typing import Any

# A prompt that makes way for another waits in this much memory, so the next step need not read the
# draft again.
PARKED_PROMPTS_MIB = 1024
# The server looks among those when the last prompt covers less than this share of the new one.
SIMILAR_ENOUGH = 0.5
# A cancelled call is noticed between batches. A thread reads about this many tokens in half a
# second.
BATCH_TOKENS_PER_THREAD = 8
BATCH_TOKENS_PER_THREAD_WITH_KERNEL = 32
BATCH_TOKENS_ON_A_GPU = 256
CHAT_OPTIONS = {"enable_thinking": False}


def main() -> None:
    # Threads that spin while they wait make the model twenty times slower as soon as the machine
    # has other work.
    os.environ.setdefault("GOMP_SPINCOUNT", "5000")
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # on Ctrl+C the parent finishes its work first
    options = {
        "program": "",
        "gpu": False,
        "kernel": "",
        "threads": _threads(),
        **json.loads(sys.stdin.readline()),
    }
    per_thread = (
        BATCH_TOKENS_PER_THREAD_WITH_KERNEL if options["kernel"] else BATCH_TOKENS_PER_THREAD
    )
    options["batch"] = (
        BATCH_TOKENS_ON_A_GPU if options["gpu"] else per_thread * max(options["threads"], 2)
    )
    (_run_program if options["program"] else _run_wheel)(options)


def _run_wheel(options: dict[str, Any]) -> None:
    # Of two functions with one name, the linker gives the wheel the one that was loaded first.
    if options["kernel"]:
        ctypes.CDLL(options["kernel"], ctypes.RTLD_GLOBAL)
    import xllamacpp

    params = xllamacpp.CommonParams()
    params.model.path = options["path"]
    params.hostnames = ["127.0.0.1"]
    params.port = options["port"]
    params.api_keys = [options["key"]]
    params.n_ctx = options["context_tokens"]
    params.n_parallel = 1  # each slot would read the draft cold
    params.n_batch = params.n_ubatch = options["batch"]
    params.cache_ram_mib = PARKED_PROMPTS_MIB
    params.slot_prompt_similarity = SIMILAR_ENOUGH
    if not options["gpu"]:  # on a processor it slows short questions down
        params.flash_attn_type = xllamacpp.llama_flash_attn_type.LLAMA_FLASH_ATTN_TYPE_DISABLED
    params.cpuparams.n_threads = params.cpuparams_batch.n_threads = options["threads"]
    params.default_template_kwargs = {
        name: json.dumps(value) for name, value in CHAT_OPTIONS.items()
    }
    params.ui = params.endpoint_slots = False
    params.verbosity = 1
    server = xllamacpp.Server(params)  # noqa: F841  (it stops when nothing refers to it)
    sys.stdin.read()
    os._exit(0)


def _run_program(options: dict[str, Any]) -> None:
    """The same settings as the wheel's."""
    # The program would set a handler of its own, but it keeps a mask.
    if hasattr(signal, "pthread_sigmask"):
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    values = {
        "--model": options["path"],
        "--host": "127.0.0.1",
        "--port": options["port"],
        "--ctx-size": options["context_tokens"],
        "--parallel": 1,
        "--batch-size": options["batch"],
        "--ubatch-size": options["batch"],
        "--cache-ram": PARKED_PROMPTS_MIB,
        "--slot-prompt-similarity": SIMILAR_ENOUGH,
        "--flash-attn": "auto" if options["gpu"] else "off",
        "--threads": options["threads"],
        "--chat-template-kwargs": json.dumps(CHAT_OPTIONS),
        "--verbosity": 1,
    }
    arguments = [
        *(str(part) for pair in values.items() for part in pair),
        "--jinja",
        "--no-webui",
        "--no-slots",
    ]
    environment = {**os.environ, "LLAMA_API_KEY": options["key"]}
    server = subprocess.Popen(
        [options["program"], *arguments], stdin=subprocess.DEVNULL, env=environment
    )
    threading.Thread(target=lambda: os._exit(server.wait())).start()
    sys.stdin.read()
    server.kill()


def _threads() -> int:
    cores = (
        len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    )
    # On a larger machine half of the count are usually hyperthreads, which slow llama.cpp down.
    return int(os.environ.get("TUTOR_LOCAL_THREADS") or max(min(cores, 4), cores // 2))


if __name__ == "__main__":
    main()
