"""Which build of llama.cpp runs the embedded model: the `xllamacpp` wheel, with our kernel if it
can, or another.
"""

import os
import re
import shutil
import subprocess
import sys
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from tutor.llm import kernel
from tutor.llm.calls import ModelError

PROBE_DEADLINE_S = 60
# The instructions that speed up quantised weights: llama.cpp's name for each, and Linux's.
INSTRUCTIONS = {
    "AVX2": "avx2",
    "AVX_VNNI": "avx_vnni",
    "AVX512": "avx512f",
    "AVX512_VNNI": "avx512_vnni",
    "AMX_INT8": "amx_int8",
    "NEON": "asimd",
    "DOTPROD": "asimddp",
    "MATMUL_INT8": "i8mm",
}
CPU_INFO = Path("/proc/cpuinfo")
# It prints what `llama-server` does.
ASK_THE_WHEEL = """
import xllamacpp
print(xllamacpp.get_system_info())
for device in xllamacpp.get_device_info():
    if "GPU" in device["type"].name:
        print(f"  {device['name']}: {device['description']} (0 MiB, 0 MiB free)")
"""
# Not BLAS, which has no number.
GPU = re.compile(r"^  (\w+\d|Metal): (.*) \(\d+ MiB, \d+ MiB free\)$", re.MULTILINE)


class NoRuntime(ModelError):
    pass


@dataclass(frozen=True)
class Runtime:
    program: str  # empty for the wheel
    instructions: tuple[str, ...]
    gpu: str
    kernel: str = ""  # the library that speeds the wheel up
    why_no_kernel: str = ""

    def __str__(self) -> str:
        hardware = (
            self.gpu
            or f"the processor with {', '.join(self.instructions) or 'its basic instructions'}"
        )
        wheel = (
            "the xllamacpp wheel and the tutor's kernel" if self.kernel else "the xllamacpp wheel"
        )
        return f"{self.program or wheel}, on {hardware}"

    def unused_instructions(self) -> list[str]:
        """Those that this processor has. Known only on Linux."""
        flags = set() if self.gpu or self.kernel else _processor_flags()
        return [
            name
            for name, flag in INSTRUCTIONS.items()
            if flag in flags and name not in self.instructions
        ]


def runtimes() -> list[Runtime]:
    """Those that run here, fastest first.

    Some packages of `llama-server` are far slower than the wheel.
    """
    chosen = os.environ.get("TUTOR_LLAMA_SERVER", "").strip()
    if chosen and chosen != "off":
        if not (program := shutil.which(str(Path(chosen).expanduser()))):
            raise NoRuntime(f"TUTOR_LLAMA_SERVER names {chosen}, which is not a program")
        return [_probe_program(program)]
    others = []
    if not chosen and (program := shutil.which("llama-server")):
        with suppress(NoRuntime):
            others.append(_probe_program(program))
    try:
        wheel = _read("", _output([sys.executable, "-c", ASK_THE_WHEEL]))
        working = [wheel] if chosen else [*_with_kernel(wheel), *others]
    except NoRuntime:
        if not (working := others):
            raise
    return sorted(
        working,
        key=lambda runtime: (not runtime.gpu, not runtime.kernel, -len(runtime.instructions)),
    )


def _with_kernel(wheel: Runtime) -> list[Runtime]:
    try:
        built = None if wheel.gpu else kernel.for_processor(_processor_flags())
    except kernel.NoKernel as cause:
        return [replace(wheel, why_no_kernel=str(cause))]
    if built:
        return [replace(wheel, kernel=str(built.library), instructions=built.instructions), wheel]
    return [wheel]


def _processor_flags() -> set[str]:
    return set(CPU_INFO.read_text(encoding="utf-8").split()) if CPU_INFO.exists() else set()


def _probe_program(program: str) -> Runtime:
    devices = _output([program, "--list-devices"])
    # It names its instructions only as it starts, so it gets a model that cannot be loaded.
    start = [program, "--verbose", "--model", os.devnull, "--host", "127.0.0.1", "--port", "0"]
    return _read(program, devices + _output(start, must_succeed=False))


def _read(program: str, output: str) -> Runtime:
    gpu = GPU.search(output)
    instructions = tuple(name for name in INSTRUCTIONS if f" {name} = 1" in output)
    return Runtime(program, instructions, f"{gpu[2]} ({gpu[1]})" if gpu else "")


def environment() -> dict[str, str]:
    """Without the user's own settings for `llama-server`, which could change its address or its
    model.
    """
    return {name: value for name, value in os.environ.items() if not name.startswith("LLAMA_")}


def _output(command: list[str], must_succeed: bool = True) -> str:
    """In a child process, since a build for another processor crashes."""
    try:
        ended = subprocess.run(
            command,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=PROBE_DEADLINE_S,
            env=environment(),
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise NoRuntime(str(error)) from error
    if ended.returncode and must_succeed:
        raise NoRuntime(
            ended.stderr.strip().rpartition("\n")[2] or f"it ended with status {ended.returncode}"
        )
    return ended.stdout + ended.stderr
