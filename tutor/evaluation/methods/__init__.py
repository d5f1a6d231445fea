"""The methods. To add one, write a module like `cot.py` and name it in NAMES."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from difflib import get_close_matches
from importlib import import_module
from types import ModuleType

from tutor.evaluation.asking import Response, Solver
from tutor.evaluation.items import Refused
from tutor.evaluation.methods import attached
from tutor.llm.prompts import Prompts
from tutor.metacrit.agents import own_prompts

NAMES = (
    "zero-shot", "cot", "self-refine", "self-consistency", "expert", "mad", "mep", "reflectevo",
    "dmc", "metacognitive-prompting", "mgv", "rema", "sofai-lm", "metacrit",
)  # fmt: skip
MODULES = {name: import_module(f"{__name__}.{name.replace('-', '_')}") for name in NAMES}


@dataclass(frozen=True)
class Method:
    name: str
    solve: Callable[[Solver], Awaitable[Response]]
    calls: tuple[int, int]  # the fewest and the most for a question
    version: str


def find(name: str) -> Method:
    """A name, with any of `+monitor` and `+control` after it."""
    base, *agents = name.split("+")
    if base not in MODULES:
        close = "".join(f" Did you mean {other}?" for other in get_close_matches(base, NAMES, 1))
        raise Refused(f"There is no method “{base}”.{close} The methods are {', '.join(NAMES)}.")
    if not set(agents) <= set(attached.AGENTS) or len(set(agents)) < len(agents):
        raise Refused(
            f"“{name}” is no method. Only +monitor and +control can follow a name, each once."
        )
    module = MODULES[base]

    async def solve(solver: Solver) -> Response:
        response = await module.solve(solver)
        for agent in agents:
            response = await attached.revise(solver, response, agent)
        return response

    fewest, most = (calls + attached.CALLS * len(agents) for calls in module.CALLS)
    return Method(name, solve, (fewest, most), _version(module, *([attached] if agents else [])))


def label(name: str) -> str:
    base, *agents = name.split("+")
    return " + ".join([MODULES[base].LABEL, *agents]) if base in MODULES else name.capitalize()


def _version(*modules: ModuleType) -> str:
    """A hash of the modules' constants, which are their prompts and counts, and of MetaCrit's
    prompts.
    """
    constants = {
        f"{index}.{name}": repr(value)
        for index, module in enumerate(modules)
        for name, value in vars(module).items()
        if name.isupper() and name != "LABEL"
    }
    return Prompts({**constants, **own_prompts().texts}).version
