"""When a provider will stop serving a model, as its list of models says."""

import asyncio
from contextlib import aclosing, suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime
from typing import Any

from tutor.llm.calls import ModelError
from tutor.llm.endpoint import Endpoint

PATIENCE_S = 4


@dataclass(frozen=True)
class Shutdown:
    model: str
    day: date

    @property
    def has_come(self) -> bool:
        return self.day <= datetime.now(UTC).date()

    def __str__(self) -> str:
        return (
            f"The provider {'shut' if self.has_come else 'will shut'} {self.model} down on "
            f"{self.day}."
        )


def announced(endpoint: Endpoint) -> dict[str, Shutdown]:
    """By model. Empty if the server announces none, as most do not, or cannot be asked."""
    listed = None if endpoint.embedded else asyncio.run(_listed(endpoint))
    entries = listed.get("data") if isinstance(listed, dict) else None
    noted = {}
    for entry in entries if isinstance(entries, list) else []:
        with suppress(KeyError, TypeError, ValueError):
            noted[entry["id"]] = Shutdown(
                entry["id"], datetime.fromisoformat(entry["shutdown_date"]).date()
            )
    return noted


async def _listed(endpoint: Endpoint) -> Any:
    from tutor.llm.connection import Connection  # `openai` is slow to import

    with suppress(ModelError, TimeoutError):
        async with aclosing(Connection(endpoint)) as connection, asyncio.timeout(PATIENCE_S):
            return await connection.models()
