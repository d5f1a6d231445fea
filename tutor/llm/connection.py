"""One request through the `openai` package.

Whatever goes wrong comes out as a ModelError that holds no key.
"""

import json
from collections.abc import AsyncGenerator
from typing import Any

import httpx2
import openai

from tutor.llm import faults
from tutor.llm.calls import ModelError
from tutor.llm.endpoint import Endpoint

CONNECT_TIMEOUT_S = 10


class Connection:
    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint
        http = openai.DefaultAsyncHttpxClient(
            limits=httpx2.Limits(max_connections=None, max_keepalive_connections=20),
            trust_env=not endpoint.on_this_machine,  # a proxy cannot reach this machine's loopback
        )
        self._sdk = openai.AsyncOpenAI(
            # The SDK would add each path to the end of the query.
            base_url=endpoint.base_url.partition("?")[0],
            default_query=endpoint.query,
            # Azure's way.
            default_headers=(
                {"api-key": endpoint.api_key} if "api-version" in endpoint.query else {}
            ),
            api_key=endpoint.api_key or "no-key",  # the SDK insists on one
            max_retries=0,
            # The client's deadline covers the rest.
            timeout=httpx2.Timeout(None, connect=CONNECT_TIMEOUT_S),
            http_client=http,
        )

    async def aclose(self) -> None:
        await self._sdk.close()

    async def models(self) -> Any:
        try:
            return await self._sdk.get("/models", cast_to=object)
        except (openai.APIError, httpx2.HTTPError, OSError, ValueError) as error:
            raise self._fault(error) from None

    async def chunks(self, body: dict[str, Any]) -> AsyncGenerator[Any]:
        try:
            # Plain dicts: the typed `chat.completions.create` spends most of a call's CPU time on
            # building objects.
            stream = await self._sdk.post(
                "/chat/completions",
                body=body,
                cast_to=object,
                stream=True,
                stream_cls=openai.AsyncStream[object],
            )
            async with stream:
                if whole := await self._unstreamed(stream.response):
                    yield whole
                    return
                async for chunk in stream:
                    yield chunk
        except (openai.APIError, httpx2.HTTPError, OSError, ValueError) as error:
            raise self._fault(error) from None  # the cause may quote the key

    async def _unstreamed(self, response: httpx2.Response) -> Any:
        kind = response.headers.get("content-type", "")
        if kind.startswith("text/html"):
            raise faults.NotFound(
                f"{self._endpoint.address} answered with a web page. Check OPENAI_BASE_URL, which "
                "usually ends in /v1."
            )
        if not kind.startswith("application/json") or not (
            await response.aread()
        ).lstrip().startswith(b"{"):
            return None
        whole = response.json()
        if whole.get("error"):
            raise faults.diagnose(None, self._detail(whole["error"]), {})
        return whole

    def _fault(self, error: Exception) -> ModelError:
        if isinstance(error, openai.APIStatusError):
            return faults.diagnose(
                error.status_code, self._detail(error.body), error.response.headers
            )
        if isinstance(error, ValueError):
            return faults.Unavailable("The endpoint sent an event that is not JSON.")
        if isinstance(error, openai.APIError) and not isinstance(error, openai.APIConnectionError):
            return faults.diagnose(None, self._detail(error.body), {})
        cause = self._detail(str(error.__cause__ or "") or str(error))[: faults.DETAIL_CHARS]
        return faults.Unreachable(
            f"The connection to {self._endpoint.address} failed: {cause.rstrip('.')}. "
            "Check that the server is running, and OPENAI_BASE_URL."
        )

    def _detail(self, said: object) -> str:
        text = said if isinstance(said, str) else json.dumps(_without_echo(said))
        return " ".join(self._endpoint.without_secrets(text).split())


def _without_echo(said: object) -> object:
    """Validation errors repeat the request, whose words must not be taken for the server's."""
    if isinstance(said, dict):
        return {
            key: _without_echo(value)
            for key, value in said.items()
            if value and key not in ("input", "body")
        }
    return [_without_echo(item) for item in said] if isinstance(said, list) else said
