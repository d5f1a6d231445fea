"""An OpenAI-compatible server on loopback that answers as a test tells it to.

As a process: python -m tests.support.fake_endpoint --port 8001 --delay 1 --tokens-per-second 50
"""

import argparse
import asyncio
import contextlib
import json
import math
import re
import threading
from collections import defaultdict
from dataclasses import dataclass, field

KEY = "sk-fake-0123456789abcdef"
MODEL = "fake-model"
REPLY = (
    "Your **main idea** is clear, and your first paragraph tells the reader what you think.\n\n"
    "Two things would make the draft stronger:\n\n"
    "- Give one real example for your second reason.\n"
    "- Split the longest sentence into two shorter ones.\n\n"
    "Which example from your own life could show the reader why this matters to you?"
)
DONE = "data: [DONE]\n\n"


@dataclass
class Raw:
    """An answer sent as it is.

    A dict in `parts` is an event, a string is itself, and a number is a pause.
    """

    parts: list
    status: int = 200
    headers: dict = field(default_factory=dict)
    drop: bool = False  # break the connection after the last part


def chunk(content=None, finish=None, **delta):
    return {
        "choices": [{"index": 0, "delta": {"content": content, **delta}, "finish_reason": finish}]
    }


def error(status, message="The fake endpoint was told to fail.", headers=None, **fields):
    body = json.dumps({"error": {"message": message, **fields}})
    return Raw([body], status, {"content-type": "application/json", **(headers or {})})


def likely(probabilities):
    """The answer to a "choice": its first token's alternatives."""
    top = [{"token": token, "logprob": math.log(value)} for token, value in probabilities.items()]
    first = chunk(max(probabilities, key=probabilities.get), "length")
    first["choices"][0]["logprobs"] = {"content": [{"top_logprobs": top}]}
    return Raw([first, DONE])


def name_of(body):
    if body.get("max_tokens", body.get("max_completion_tokens")) == 1:
        return "choice"
    return body.get("response_format", {}).get("json_schema", {}).get("name", "reply")


def example(schema):
    """The simplest value that fits."""
    if "enum" in schema:
        return schema["enum"][0]
    if "anyOf" in schema:
        return example(schema["anyOf"][0])
    match schema.get("type"):
        case "object":
            return {name: example(value) for name, value in schema.get("properties", {}).items()}
        case "array":
            return [example(schema["items"])] * min(
                schema.get("minItems") or 1, schema.get("maxItems", 99)
            )
        case "string":
            return "A short note.".ljust(schema.get("minLength", 0), ".")[: schema.get("maxLength")]
        case "integer" | "number":
            return max(schema.get("minimum", 1), min(1, schema.get("maximum", 1)))
    return True


class Gate:
    def __init__(self, loop):
        self.reached = threading.Event()
        self._loop, self._open = loop, asyncio.Event()

    def release(self):
        if not self._loop.is_closed():
            self._loop.call_soon_threadsafe(self._open.set)

    async def wait(self):
        self.reached.set()
        await self._open.wait()


class FakeEndpoint:
    """Calls are known by their schema's name, or as "reply" when they have no schema.

    A request for probabilities is a "choice". Unless it is answered with `likely`, the client asks
    again by the step's name for {"choice": option}.
    """

    def __init__(self, delay=0, tokens_per_second=None, port=0):
        self.delay, self.tokens_per_second, self.port = delay, tokens_per_second, port
        self.requests = []
        # Name: a dict, a str, a Raw, or a function from the request's body to one of them.
        self.answers = {}
        self.shutdown_dates = {}  # by model, for the list of models
        self.keys = []  # the key that came with each request
        self.abandoned = []  # the names of calls whose client left before the end
        self.in_flight = 0
        self._gates, self._failures, self._queued = {}, {}, defaultdict(list)

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}/v1"

    @property
    def env(self):
        return {"OPENAI_BASE_URL": self.url, "OPENAI_API_KEY": KEY, "TUTOR_MODEL": MODEL}

    def hold(self, name):
        """Pauses such calls until the gate is released: a reply halfway through, others before
        their first token.
        """
        self._gates[name] = Gate(self._loop)
        return self._gates[name]

    def fail(self, name, status, times=None):
        """The client gives up at once on 401, after three tries on 500, and waits long on 429 and
        503.
        """
        if times is None:
            self._failures[name] = error(status)
        else:
            self.queue(name, *[error(status)] * times)

    def queue(self, name, *answers):
        """Answers for the next such calls, one each."""
        self._queued[name].extend(answers)

    def reset(self):
        for gate in self._gates.values():
            gate.release()
        for kept in (
            self.requests,
            self.answers,
            self.keys,
            self.abandoned,
            self._gates,
            self._failures,
            self._queued,
        ):
            kept.clear()
        self.shutdown_dates.clear()

    def __enter__(self):
        ready = threading.Event()
        self._thread = threading.Thread(target=lambda: asyncio.run(self._serve(ready)), daemon=True)
        self._thread.start()
        if not ready.wait(10):
            raise RuntimeError(f"The fake endpoint could not listen on port {self.port}.")
        return self

    def __exit__(self, *exception):
        self._loop.call_soon_threadsafe(self._stop.set)
        self._thread.join()

    async def _serve(self, ready):
        self._loop, self._stop = asyncio.get_running_loop(), asyncio.Event()
        server = await asyncio.start_server(self._connected, "127.0.0.1", self.port, backlog=4096)
        self.port = server.sockets[0].getsockname()[1]
        ready.set()
        await self._stop.wait()
        server.close()

    async def _connected(self, reader, writer):
        """Keeps the connection alive between requests, and notices at once when
        the client leaves.
        """
        response = None
        try:
            with contextlib.suppress(
                asyncio.IncompleteReadError, ConnectionError, asyncio.CancelledError
            ):
                while True:
                    start, *lines = (
                        (await reader.readuntil(b"\r\n\r\n")).decode().strip().split("\r\n")
                    )
                    headers = {
                        name.lower(): value
                        for name, _, value in (line.partition(": ") for line in lines)
                    }
                    body = await reader.readexactly(int(headers.get("content-length", 0)))
                    response = asyncio.create_task(self._respond(start, headers, body, writer))
        finally:
            if response:
                response.cancel()
            writer.close()

    async def _respond(self, start, headers, content, writer):
        if start.startswith("GET /v1/models "):
            dates = {MODEL: None} | self.shutdown_dates
            listed = [
                {"id": name, "object": "model", "shutdown_date": day} for name, day in dates.items()
            ]
            return await _send(
                Raw([json.dumps({"data": listed})], 200, {"content-type": "application/json"}),
                writer,
            )
        if not start.startswith("POST /v1/chat/completions "):
            return await _send(error(404, "There is nothing at this address."), writer)
        body = json.loads(content)
        self.requests.append(body)
        self.keys.append(headers.get("authorization", "").removeprefix("Bearer "))
        self.in_flight += 1
        try:
            await asyncio.sleep(self.delay)
            await _send(self._response(body), writer)
        except asyncio.CancelledError:
            self.abandoned.append(name_of(body))
        except Exception as fault:  # in a test's own answer function
            await _send(error(418, repr(fault)), writer)
            raise
        finally:
            self.in_flight -= 1

    def _response(self, body):
        name = name_of(body)
        queued = self._queued[name]
        answer = (
            queued.pop(0)
            if queued
            else self._failures.get(name) or self.answers.get(name, _default)
        )
        answer = answer(body) if callable(answer) else answer
        if isinstance(answer, Raw):
            return answer
        return self._streamed(answer if isinstance(answer, str) else json.dumps(answer), body)

    def _streamed(self, text, body):
        tokens = re.findall(r"\s*\S+|\s+", text)
        pause = [1 / self.tokens_per_second] if self.tokens_per_second else []
        parts = [part for token in tokens for part in (chunk(token), *pause)]
        if gate := self._gates.get(name_of(body)):
            parts.insert(len(parts) // 2 if name_of(body) == "reply" else 0, gate)
        parts.append(chunk(finish="stop"))
        if "stream_options" in body:
            read = sum(len(message["content"]) for message in body["messages"]) // 4
            usage = {"prompt_tokens": read, "completion_tokens": len(tokens)}
            parts.append(
                {"choices": [], "usage": usage | {"prompt_tokens_details": {"cached_tokens": 0}}}
            )
        return Raw([*parts, DONE])


def _default(body):
    if name_of(body) == "choice":
        return "-"
    if name_of(body) == "reply":
        return REPLY
    answer = example(body["response_format"]["json_schema"]["schema"])
    for concern in answer.get("concerns", ()):
        concern.pop("sentence", None)  # a doubt is on the draft only where a test asks for one
    return answer | {"stage": "reflection"} if name_of(body) == "stage" else answer


async def _send(raw, writer):
    headers = {"content-type": "text/event-stream", "transfer-encoding": "chunked"} | raw.headers
    unsent = "".join(
        [f"HTTP/1.1 {raw.status} Fake\r\n", *(f"{n}: {v}\r\n" for n, v in headers.items()), "\r\n"]
    )
    unsent = unsent.encode()
    for part in raw.parts:
        if isinstance(part, dict | str):
            data = (part if isinstance(part, str) else f"data: {json.dumps(part)}\n\n").encode()
            unsent += b"%x\r\n%b\r\n" % (len(data), data)
        else:
            writer.write(unsent)
            unsent = b""
            await (part.wait() if isinstance(part, Gate) else asyncio.sleep(part))
    writer.write(unsent if raw.drop else unsent + b"0\r\n\r\n")
    if raw.drop:
        writer.close()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--port", type=int, default=0)
    parser.add_argument("--delay", type=float, default=0, help="seconds before each answer starts")
    parser.add_argument("--tokens-per-second", type=float)
    with FakeEndpoint(**vars(parser.parse_args())) as fake, contextlib.suppress(KeyboardInterrupt):
        print(fake.url, flush=True)
        threading.Event().wait()


if __name__ == "__main__":
    main()
