"""Get the embedded model's GGUF file: from a path, the cache, or Hugging Face."""

import json
import re
import shutil
import sys
from pathlib import Path

from filelock import FileLock

from tutor.lib.folders import cache_dir
from tutor.llm.calls import ModelError
from tutor.llm.hub import DownloadFailed, downloading

QUANTISATIONS = ("q4_k_m", "q4_0", "q8_0", "")  # best first, for a CPU
HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*")
INDEX = "model.safetensors.index.json"
SMALL_FILES = (
    "config.json",
    "tokenizer.json",
    "tokenizer_config.json",
    "merges.txt",
    "chat_template.jinja",
    INDEX,
)
CONVERTED_SHARE = 1 / 3  # of the size of its source
# For the site's database, and for a narrow model, which converts to more than that share.
SPARE_BYTES = 500_000_000


def is_file_name(name: str) -> bool:
    return name.lower().endswith(".gguf") or not HUB_NAME.fullmatch(name)


def path_of(name: str) -> Path:
    if is_file_name(name):
        return Path(name).expanduser()
    return cache_dir() / "models" / f"{name.replace('/', '--')}.gguf"


def is_here(name: str) -> bool:
    return path_of(name).is_file()


def fetch(name: str) -> Path:
    """Needs the network only the first time."""
    path = path_of(name)
    if is_file_name(name):
        if not path.is_file():
            raise ModelError(
                "there is no such GGUF file, and it is not a Hugging Face name such as owner/model"
            )
        return path
    # A folder of our own: the hub's cache is shared with other programs, so nothing may be removed
    # from it.
    source = path.with_suffix(".download")
    if path.is_file() and not source.exists():
        return path
    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(path.with_suffix(".lock")):  # two commands may start at once
        if not path.is_file():
            _make(name, source, path)
        shutil.rmtree(source, ignore_errors=True)
    return path


def _make(name: str, source: Path, path: Path) -> None:
    """An interrupted run leaves nothing that looks like a model.

    The next one keeps its whole files.
    """
    partial = path.with_suffix(".partial")
    for stale in (partial, *source.rglob("*.incomplete")):  # the hub's client cannot go on with one
        stale.unlink(missing_ok=True)
    try:
        with downloading():
            _download(name, source, partial)
        partial.replace(path)
    except DownloadFailed as failure:
        raise ModelError(f"it could not be downloaded and stored ({failure})") from failure
    finally:
        partial.unlink(missing_ok=True)
        _remove_if_no_file_came(source)


def _remove_if_no_file_came(source: Path) -> None:
    if not any(path.is_file() for path in source.glob("*")):
        shutil.rmtree(source, ignore_errors=True)


def _download(name: str, source: Path, target: Path) -> None:
    import huggingface_hub as hub
    from huggingface_hub.errors import HfHubHTTPError

    try:
        files = hub.list_repo_files(name)
    except HfHubHTTPError:  # a mirror may serve files and refuse to list them
        files = [file for file in SMALL_FILES if _is_served(name, file, source)]
        if not files:
            raise
    if ready_made := _best_gguf(files):
        _get_weights(name, [ready_made], source, converted_share=0)
        (source / ready_made).replace(target)
    else:
        for file in {*SMALL_FILES} & {"config.json", *files}:
            hub.hf_hub_download(name, file, local_dir=source)
        _get_and_convert(name, source, target)


def _is_served(name: str, file: str, source: Path) -> bool:
    import huggingface_hub as hub
    from huggingface_hub.errors import HfHubHTTPError

    try:
        hub.hf_hub_download(name, file, local_dir=source, dry_run=True)
    except OSError as error:
        refusal = error if isinstance(error, HfHubHTTPError) else error.__cause__
        if isinstance(refusal, HfHubHTTPError) and refusal.response.status_code in (401, 403, 404):
            return False
        raise  # after a passing fault the model would be converted without this file
    return True


def _get_and_convert(name: str, source: Path, target: Path) -> None:
    from safetensors import SafetensorError

    from tutor.llm.convert import convert, family_of

    try:
        family_of(source)
        _get_weights(name, _weight_files(source), source, CONVERTED_SHARE)
        convert(source, target)
    except (SafetensorError, ValueError, KeyError) as error:
        shutil.rmtree(source)  # or the next start would use the damaged files again
        raise ModelError(f"its files could not be converted ({error})") from error


def _weight_files(source: Path) -> list[str]:
    if not (source / INDEX).exists():
        return ["model.safetensors"]
    return sorted(
        set(json.loads((source / INDEX).read_text(encoding="utf-8"))["weight_map"].values())
    )


def _get_weights(name: str, files: list[str], source: Path, converted_share: float) -> None:
    import huggingface_hub as hub

    sizes = {
        file: hub.hf_hub_download(name, file, local_dir=source, dry_run=True).file_size or 0
        for file in files
    }
    missing = sum(size for file, size in sizes.items() if not (source / file).exists())
    needed = missing + converted_share * sum(sizes.values()) + SPARE_BYTES
    if (free := shutil.disk_usage(source.parent).free) < needed:
        raise ModelError(
            f"it needs {needed / 1e9:.1f} GB of free disk space in {source.parent}, which has "
            f"{free / 1e9:.1f} GB. Free some space, or set TUTOR_CACHE_DIR to a folder on a larger "
            "disk"
        )
    if missing:
        print(
            f"Downloading {name} ({missing / 1e9:.1f} GB). This happens only once.", file=sys.stderr
        )
    for file in files:
        hub.hf_hub_download(name, file, local_dir=source)


def _best_gguf(files: list[str]) -> str | None:
    whole = [
        file
        for file in files
        if file.endswith(".gguf") and "-of-" not in file and "mmproj" not in file
    ]
    return next((file for kind in QUANTISATIONS for file in whole if kind in file.lower()), None)
