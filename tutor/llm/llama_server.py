"""llama.cpp's server as a child process, so that its memory and its crashes stay out of the web process."""

import json
import os
import signal
import sys


def main() -> None:
    # Threads that spin while they wait make the model twenty times slower as soon as the machine has other work.
    os.environ.setdefault("GOMP_SPINCOUNT", "5000")
    import xllamacpp

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # on Ctrl+C the parent finishes its work first
    options = json.loads(sys.stdin.readline())  # not arguments, which would show the key to other users
    params = xllamacpp.CommonParams()
    params.model.path = options["path"]
    params.hostnames = ["127.0.0.1"]
    params.port = options["port"]
    params.api_keys = [options["key"]]
    params.n_ctx = options["context_tokens"]
    params.n_parallel = 1  # each slot would read the draft cold
    params.n_batch = params.n_ubatch = 256  # a cancelled call is noticed between batches
    params.cache_ram_mib = 1024
    params.cpuparams.n_threads = params.cpuparams_batch.n_threads = _threads()
    params.default_template_kwargs = {"enable_thinking": "false"}
    params.ui = params.endpoint_slots = False
    params.verbosity = 1
    server = xllamacpp.Server(params)  # noqa: F841  (it stops when nothing refers to it)
    sys.stdin.read()  # ends when the parent does, even if that is killed
    os._exit(0)


def _threads() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    # On a larger machine half of the count are usually hyperthreads, which slow llama.cpp down.
    return int(os.environ.get("TUTOR_LOCAL_THREADS") or max(min(cores, 4), cores // 2))


if __name__ == "__main__":
    main()
