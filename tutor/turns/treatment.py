"""All that shapes a reply on this server, and how it differs from what a
study's version recorded.
"""

import ast
import hashlib
import json
import threading
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

from tutor.language import proofreading
from tutor.llm.endpoint import Endpoint
from tutor.models.setup import Setup, scorer_in_use
from tutor.pipeline.prompts import shipped
from tutor.turns.model import can_serve, current_endpoint

# Whole folders, so that a new file is covered without anybody thinking of it.
FOLDERS = (
    "pipeline",
    "metacrit",
    "language",
    "llm",
    "backends",
    "drafts",
    "turns",
    "desk",
    "safeguarding",
)
PARTS = {
    "code_version": "the tutor’s code",
    "prompt_version": "the tutor’s prompts",
    "small_model": "the setting for a small model",
    "model_options": "the model’s options",
    "scorer": "the language scorer",
    "detector": "the error detector",
    "model": "the model",
}
# A study keeps its own prompts and setting for a small model, whatever the server has. These it
# cannot keep.
FROM_THE_SERVER = ("code_version", "model_options", "scorer", "detector")

_parsing = threading.Lock()  # in Python 3.11, `ast.parse` fails when two threads run it at once


def pipeline_now(endpoint_name: str = "") -> dict[str, Any]:
    """As fields of a Setup."""
    endpoint = current_endpoint(endpoint_name)
    with _parsing:
        code = code_version()
    return {
        "code_version": code,
        "prompt_version": shipped().version,
        "small_model": bool(endpoint and endpoint.small),
        "model_options": _options(endpoint) if endpoint else "",
        "scorer": scorer_in_use(),
        "detector": proofreading.version_in_use(),
    }


def changes_since(setup: Setup) -> list[str]:
    """Keys of PARTS. A setup that did not record its code is older than this code, and the rest is
    unknown.
    """
    now, endpoint = pipeline_now(setup.endpoint), current_endpoint(setup.endpoint)
    recorded = FROM_THE_SERVER if setup.code_version else ("code_version", "scorer")
    changes = [part for part in recorded if getattr(setup, part) != now[part]]
    same_model = can_serve(endpoint, setup.model, setup.provider) if endpoint else not setup.model
    return changes if same_model and not setup.moved_to else [*changes, "model"]


def _options(endpoint: Endpoint) -> str:
    """The extra fields only as a hash, since they can hold a secret."""
    options = [f"{endpoint.context_tokens} tokens of context"]
    if endpoint.extra_body:
        extra = hashlib.sha256(json.dumps(endpoint.extra_body, sort_keys=True).encode())
        options.append(f"extra fields {extra.hexdigest()[:12]}")
    if not endpoint.maps_arguments:
        options.append("no argument map")
    return ", ".join(options)


@cache
def code_version(package: Path = Path(__file__).parent.parent) -> str:
    """It changes with any statement or data file, but not with a comment, a docstring or the
    layout.
    """
    digest = hashlib.sha256()
    paths = [path for folder in FOLDERS for path in (package / folder).rglob("*")]
    for name in sorted(path.relative_to(package).as_posix() for path in paths):
        if _counts(Path(name)) and (package / name).is_file():
            content = (package / name).read_bytes().replace(b"\r\n", b"\n")
            if name.endswith(".py"):
                content = " ".join(_syntax(ast.parse(content))).encode()
            digest.update(name.encode() + hashlib.sha256(content).digest())
    return digest.hexdigest()[:12]


def _counts(path: Path) -> bool:
    """Prompts have a version of their own."""
    is_hidden = any(part.startswith((".", "__pycache__")) for part in path.parts)
    is_prompt = "prompts" in path.parts and path.suffix == ".txt"
    return not (is_hidden or is_prompt or path.name.endswith(("~", ".md")))


def _syntax(tree: ast.AST) -> Iterator[str]:
    """Not `ast.dump`, whose text differs between versions of Python."""
    waiting: list[Any] = [tree]
    while waiting:
        node = waiting.pop()
        if isinstance(node, list):
            items = [item for item in node if not _is_docstring(item)]
            yield str(len(items))
            waiting += items
        elif isinstance(node, ast.AST):
            fields = {
                name: value for name, value in ast.iter_fields(node) if value not in (None, [])
            }
            yield f"{type(node).__name__}({','.join(fields)})"
            waiting += fields.values()
        else:
            yield ascii(node)


def _is_docstring(node: Any) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
