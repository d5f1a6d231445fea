"""Which model plays which part in a run."""

import os
from dataclasses import dataclass

from tutor.evaluation.items import Refused
from tutor.evaluation.plan import Options
from tutor.llm.endpoint import Endpoint, checked_key, checked_url

JUDGE_KEY = "TUTOR_JUDGE_API_KEY"


@dataclass(frozen=True)
class Cast:
    endpoint: Endpoint
    models: list[str]  # under test
    judge: str
    judge_endpoint: Endpoint | None  # if it is not the same
    slow_model: str  # empty: each model is its own


def cast_for(options: Options, endpoint: Endpoint) -> Cast:
    models = options.model or [endpoint.model]
    here = {*models, options.slow_model, "" if options.judge_url else options.judge} - {
        "",
        endpoint.model,
    }
    if endpoint.embedded and here:  # it would answer under any name
        raise Refused(
            f"The embedded model is {endpoint.model}, so {min(here)} cannot be reached. Set "
            "OPENAI_BASE_URL or OPENAI_API_KEY, or give a judge its own address with --judge-url."
        )
    judge = options.judge or models[0]  # one judge for all, or the models could not be compared
    return Cast(endpoint, models, judge, _judge_endpoint(options, endpoint), options.slow_model)


def _judge_endpoint(options: Options, endpoint: Endpoint) -> Endpoint | None:
    """It has a key of its own: the main one never goes to another address."""
    if not options.judge_url:
        return None
    url = checked_url(options.judge_url, "--judge-url")
    key = checked_key(os.environ.get(JUDGE_KEY, ""), JUDGE_KEY)
    return Endpoint(url, key, options.judge, deadline_s=endpoint.deadline_s)
