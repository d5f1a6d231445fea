"""Says before an install whether the libraries have builds for this computer.

It runs alone, on any Python 3.
"""

import platform
import sys


def obstacle() -> str:
    """Empty if there is none. ONNX Runtime's builds set the limits."""
    system = platform.system()
    if system.startswith(("Windows", "MINGW", "MSYS", "CYGWIN")):
        return "On Windows, run MetaCrit Tutor inside WSL 2. To install that: wsl --install"
    newest, where = (3, 14), ""
    if system == "Darwin":
        darwin = int(platform.release().split(".")[0])  # 22 is macOS 13
        if darwin < 22:
            return "MetaCrit Tutor needs macOS 13 or newer."
        if darwin == 22 or platform.machine() == "x86_64":
            newest, where = (3, 13), " on this Mac"
    if (3, 11) <= tuple(map(int, platform.python_version_tuple()[:2])) <= newest:
        return ""
    return (
        f"MetaCrit Tutor needs Python 3.11 to 3.{newest[1]}{where}, and this is "
        f"{platform.python_version()}. Delete .venv if it exists, and name another Python: make "
        "run PYTHON=python3.12"
    )


if __name__ == "__main__":
    sys.exit(obstacle() or None)
