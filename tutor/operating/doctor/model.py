"""Checks of the model: two tiny calls to an endpoint, or a look for the embedded model's file."""

import asyncio
from collections.abc import Iterator
from dataclasses import replace
from typing import Annotated, Literal

from pydantic import BaseModel, Field

from tutor.llm import embedded, faults, shutdown
from tutor.llm.calls import Call, Completion, ModelError
from tutor.llm.client import Client
from tutor.llm.dialect import LOOSENINGS, Quirk
from tutor.llm.endpoint import Endpoint, configured
from tutor.llm.named import in_its_terms, named_endpoints
from tutor.llm.runtime import Runtime
from tutor.operating.doctor.finding import Finding
from tutor.turns.model import frozen_embedded_models, provider_of, running_studies

DEADLINE_S = 60
COMPILER = "It needs a C compiler: `apt-get install gcc libc6-dev` on Debian or Ubuntu."
FASTER_BUILD = (
    "Put llama-server from github.com/ggml-org/llama.cpp/releases on the PATH, or in "
    "TUTOR_LLAMA_SERVER."
)
MENDS: dict[type[ModelError], str] = {
    faults.Unreachable: "Start the server, or correct OPENAI_BASE_URL.",
    faults.BadKey: "Set OPENAI_API_KEY to a key that may use this model.",
    faults.NotFound: (
        "Set TUTOR_MODEL to a name that the server lists, and check the path in OPENAI_BASE_URL."
    ),
    faults.OutOfCredit: "Add credit to the account.",
    faults.Busy: "Try again soon. If it lasts, lower TUTOR_MAX_IN_FLIGHT.",
    faults.TooSlow: (
        f"Doctor waits {DEADLINE_S} s at most. Try again when the model has loaded, or use a "
        "faster one."
    ),
    faults.BadRequest: "Check TUTOR_EXTRA_BODY, and that TUTOR_MODEL is a chat model.",
    faults.BadAnswer: "Use a stronger model, or a server that enforces JSON schemas.",
}


class Colour(BaseModel):
    """A colour, and how sure you are of it."""

    colour: Literal["red", "green", "blue"]
    # Each kind of limit that the tutor's own schemas have, and that some server refuses.
    shade: Literal["", "light", "dark"] = ""
    sure: int = Field(5, ge=0, le=5)
    also: list[Annotated[str, Field(max_length=20)]] = Field([], max_length=1)


COUNT = Call(
    "count",
    [{"role": "user", "content": "Count from one to twenty in words, and say nothing else."}],
    80,
)
CHOOSE = Call(
    "colour",
    [
        {
            "role": "user",
            "content": 'Is grass red, green or blue? Answer in JSON, with the key "colour".',
        }
    ],
    max_tokens=80,
    schema=Colour,
)


def model() -> Iterator[Finding]:
    if endpoint := configured():
        yield from _of_endpoint(endpoint)
    else:
        state = embedded.describe(frozen_embedded_models())
        runtime = embedded.working_runtimes()[0]
        yield Finding("ok", f"No endpoint is set, so the embedded model answers: {state}.")
        yield _runtime(runtime)


def further_endpoints() -> Iterator[Finding]:
    """Those that are set up by name, and those that a running study's arm needs."""
    named = named_endpoints()
    for name, endpoint in named.items():
        for finding in _of_endpoint(endpoint):
            detail = f"“{name}”: {in_its_terms(finding.detail, endpoint)}"
            yield Finding(finding.status, detail, in_its_terms(finding.mend, endpoint))
    needed = {(study, setup.endpoint) for study, setup in running_studies() if setup.endpoint}
    for study, name in sorted(needed):
        if name not in named:
            detail = f"An arm of the study {study} runs on “{name}”, which is not set up."
            yield Finding("fault", detail, "Put it back in TUTOR_ENDPOINTS.")


def _of_endpoint(endpoint: Endpoint) -> Iterator[Finding]:
    impatient = replace(endpoint, deadline_s=min(endpoint.deadline_s, DEADLINE_S))
    yield from asyncio.run(_probe(impatient))
    yield from _shutdowns(endpoint)


def _runtime(runtime: Runtime) -> Finding:
    detail = f"llama.cpp is {runtime}."
    if runtime.why_no_kernel:
        detail += (
            f" The tutor's faster kernel could not be built ({runtime.why_no_kernel}). {COMPILER}"
        )
    elif unused := runtime.unused_instructions():
        detail += f" It would be faster with this processor's {', '.join(unused)}. {FASTER_BUILD}"
    return Finding("ok", detail)


def _shutdowns(endpoint: Endpoint) -> Iterator[Finding]:
    if not (dates := shutdown.announced(endpoint)):
        return
    mend = "Set TUTOR_MODEL to a current model."
    if end := dates.get(endpoint.model):
        yield Finding("fault" if end.has_come else "warning", str(end), mend)
    provider = provider_of(endpoint)
    on_it = (
        (study, setup.model) for study, setup in running_studies() if setup.provider == provider
    )
    for study, name in dict.fromkeys(on_it):
        if end := dates.get(name):
            yield Finding(
                "fault" if end.has_come else "warning",
                f"{end} The study {study} runs on it.",
                f"{mend} Then make a new version of the study.",
            )


async def _probe(endpoint: Endpoint) -> list[Finding]:
    findings, pieces = [], []

    async def on_text(text: str) -> None:
        pieces.append(text)

    async with Client(endpoint) as client:
        try:
            counted = await client.complete(COUNT, on_text)
            findings.append(Finding("ok", f"{endpoint.model} answers at {endpoint.address}."))
            findings += [_streaming(pieces), _usage(counted)]
            findings.append(_schema(await client.complete(CHOOSE)))
        except ModelError as error:
            findings.append(
                Finding("fault", str(error), MENDS.get(type(error), "Look in the server's log."))
            )
    return findings


def _streaming(pieces: list[str]) -> Finding:
    if len(pieces) > 1:
        return Finding("ok", "Replies stream.")
    return Finding(
        "warning",
        "The reply came in one piece.",
        "Turn streaming on in the server and its gateway.",
    )


def _usage(completion: Completion) -> Finding:
    if completion.prompt_tokens is None or completion.completion_tokens is None:
        return Finding(
            "warning",
            "Token usage is not reported.",
            "To record it, use a server with stream_options.",
        )
    if completion.cached_tokens is None:
        return Finding("ok", "Token usage is reported, without cached tokens.")
    return Finding("ok", "Token usage is reported.")


def _schema(completion: Completion) -> Finding:
    if completion.loosened == LOOSENINGS[Quirk.NO_LIMITS]:
        detail = (
            "The server refuses limits in JSON schemas, so the tutor checks them, and a step may "
            "need two calls."
        )
        return Finding(
            "warning",
            detail,
            "Nothing needs to change. A step's record says when its schema was loosened.",
        )
    if completion.loosened or completion.discarded or not completion.text.startswith("{"):
        mend = "Turn on structured output in the server, or update it."
        return Finding(
            "warning", "JSON schemas are not enforced, so some steps will need a second call.", mend
        )
    return Finding("ok", "JSON schemas are followed.")
