"""Get the embedded model's GGUF file: from a path, the cache, or Hugging Face."""

import re
import sys
from pathlib import Path

from filelock import FileLock

from tutor.folders import cache_dir
from tutor.llm.calls import ModelError
from tutor.llm.hub import DownloadFailed, downloading

QUANTISATIONS = ("q4_k_m", "q4_0", "q8_0", "")  # best first, for a CPU
HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*")


def is_file_name(name: str) -> bool:
    return name.lower().endswith(".gguf") or not HUB_NAME.fullmatch(name)


def place_of(name: str) -> Path:
    if is_file_name(name):
        return Path(name).expanduser()
    return cache_dir() / "models" / f"{name.replace('/', '--')}.gguf"


def fetch(name: str) -> Path:
    """Needs the network only the first time."""
    place = place_of(name)
    if place.is_file():
        return place
    if is_file_name(name):
        raise ModelError("there is no such GGUF file, and it is not a Hugging Face name such as owner/model")
    place.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(place.with_suffix(".lock")):  # two commands may start at once
        if not place.is_file():
            try:
                _download(name, place)
            except DownloadFailed as failure:
                raise ModelError(f"it could not be downloaded and stored ({failure})") from failure
    return place


def _download(name: str, place: Path) -> None:
    import huggingface_hub as hub

    partial = place.with_suffix(".partial")  # an interrupted run must not leave what looks like a model
    with downloading():
        files = hub.list_repo_files(name)
        print(f"Downloading {name}. This happens only once.", file=sys.stderr)
        if ready_made := _best_gguf(files):
            Path(hub.hf_hub_download(name, ready_made, local_dir=place.with_suffix(".download"))).replace(partial)
        else:
            from tutor.llm.convert import convert

            # One by one, since a mirror may not list a revision's tree, which `snapshot_download` asks for.
            paths = [hub.hf_hub_download(name, file) for file in sorted({"config.json", *filter(_is_needed, files)})]
            convert(Path(paths[0]).parent, partial)
    partial.replace(place)


def _is_needed(file: str) -> bool:
    return "/" not in file and (file.endswith(".json") or file in ("merges.txt", "model.safetensors"))


def _best_gguf(files: list[str]) -> str | None:
    whole = [file for file in files if file.endswith(".gguf") and "-of-" not in file and "mmproj" not in file]
    return next((file for kind in QUANTISATIONS for file in whole if kind in file.lower()), None)
