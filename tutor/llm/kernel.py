"""Build kernel.c for this processor, once.

The `xllamacpp` wheel then calls it in place of its own, slower function.
"""

import ctypes
import hashlib
import os
import shlex
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

from tutor.lib.folders import cache_dir

SOURCE = Path(__file__).with_suffix(".c")
FUNCTION = "ggml_gemm_q4_0_8x8_q8_0"
DEADLINE_S = 60
# Best first: llama.cpp's names for the instructions, and the flags that Linux shows for them.
VARIANTS = {
    ("AVX2", "AVX512", "AVX512_VNNI"): ("avx2", "fma", "f16c", "avx512f", "avx512_vnni"),
    ("AVX2",): ("avx2", "fma", "f16c"),
}


class NoKernel(Exception):
    pass


@dataclass(frozen=True)
class Kernel:
    library: Path
    instructions: tuple[str, ...]


def for_processor(flags: set[str]) -> Kernel | None:
    """None if there is no variant for it.

    Another wheel or other source gets a new build, and so a new check.
    """
    for instructions, needed in VARIANTS.items():
        if flags.issuperset(needed):
            digest = hashlib.sha256(
                repr((SOURCE.read_bytes(), needed, version("xllamacpp"))).encode()
            ).hexdigest()
            library = cache_dir() / f"kernel-{digest[:16]}.so"
            if not library.exists():
                _build(library, [f"-m{flag.replace('_', '')}" for flag in needed])
            return Kernel(library, instructions)
    return None


def _build(library: Path, options: list[str]) -> None:
    compiler = shlex.split(os.environ.get("CC", "")) or ["cc"]
    try:
        with tempfile.TemporaryDirectory(dir=library.parent) as folder:
            new = Path(folder, library.name)
            _run(
                [*compiler, "-O2", "-shared", "-fPIC", *options, str(SOURCE), "-o", str(new)],
                "it did not compile",
            )
            # It might crash.
            _run([sys.executable, "-m", __name__, str(new)], "it did not give the wheel's results")
            new.replace(library)
    except (OSError, subprocess.TimeoutExpired) as error:
        raise NoKernel(str(error)) from error


def _run(command: list[str], failure: str) -> None:
    if subprocess.run(command, capture_output=True, timeout=DEADLINE_S).returncode:
        raise NoKernel(failure)


def _agrees_with_the_wheel(library: str) -> bool:
    """A later llama.cpp may lay its numbers out differently."""
    import numpy as np
    from xllamacpp import xllamacpp

    length, rows, columns = 96, 28, 40  # whole tiles, and what is left over
    random = np.random.default_rng(0)

    def blocks(lines: int, interleaved: int) -> np.ndarray:
        count = length // 32 * lines // interleaved
        scales = random.uniform(-1, 1, (count, interleaved)).astype(np.float16)
        return np.hstack([scales.view(np.int8), random.integers(-127, 128, (count, 128), np.int8)])

    def product(function: Any) -> np.ndarray:
        out = np.zeros((rows, columns + 8), np.float32)
        function(
            length,
            out.ctypes,
            ctypes.c_size_t(columns + 8),
            weights.ctypes,
            inputs.ctypes,
            rows,
            columns,
        )
        return out

    weights, inputs = blocks(columns, 8), blocks(rows, 4)
    wheel = ctypes.CDLL(xllamacpp.__file__)
    wheel.ggml_cpu_init()
    return np.allclose(product(ctypes.CDLL(library)[FUNCTION]), product(wheel[FUNCTION]), atol=0.01)


if __name__ == "__main__":
    sys.exit(not _agrees_with_the_wheel(sys.argv[1]))
