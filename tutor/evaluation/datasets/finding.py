"""Which files of a folder hold the data. A file that is named directly is always taken."""

from collections.abc import Callable, Iterator
from fnmatch import fnmatch
from pathlib import Path

from tutor.evaluation.items import Refused

MAX_DEPTH = 4  # folders below the one that is named
MAX_NAMES = 20_000
Wanted = Callable[[Path], bool]


def called(*patterns: str) -> Wanted:
    return lambda file: any(fnmatch(file.name.lower(), pattern.lower()) for pattern in patterns)


def top_most(path: Path, description: str, *choices: Wanted) -> list[Path]:
    """The files of the first choice that the folder has.

    Deeper ones are older editions, or results.
    """
    if not path.is_dir():
        return [path]
    for wanted in choices:
        for level in _levels(path):
            if files := list(filter(wanted, level)):
                return files
    raise _none(path, description)


def the_one(path: Path, description: str, *choices: Wanted) -> Path:
    first, *others = top_most(path, description, *choices)
    if others:
        raise Refused(
            f"{path} has more than one file that fits, such as {first} and {others[0]}. Name one "
            "of them."
        )
    return first


def every(path: Path, description: str, wanted: Wanted) -> list[Path]:
    files = (
        [file for level in _levels(path) for file in level if wanted(file)]
        if path.is_dir()
        else [path]
    )
    if not files:
        raise _none(path, description)
    return files


def _none(folder: Path, description: str) -> Refused:
    return Refused(
        f"{folder} has no {description}. If the file has another name, give the file itself."
    )


def _levels(top: Path) -> Iterator[list[Path]]:
    """The files in the folder, then those in its folders, and so on."""
    folders, seen = [top], 0
    for _ in range(MAX_DEPTH + 1):
        inside = [path for folder in folders for path in _listing(folder, top)]
        seen += len(inside)
        if seen > MAX_NAMES:
            raise Refused(
                f"{top} holds more than {MAX_NAMES:,} files. Name the data set's own folder, or "
                "its file."
            )
        folders = [path for path in inside if path.is_dir()]
        yield [path for path in inside if not path.is_dir()]


def _listing(folder: Path, top: Path) -> list[Path]:
    try:
        return sorted(
            path for path in folder.iterdir() if not path.name.startswith((".", "__", "~$"))
        )
    except OSError as error:
        if folder == top:
            raise Refused(f"{top} cannot be read: {error.strerror}.") from error
        return []
