"""The export's table of what each arm was."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from survey.design import Arm
from survey.editing.arm_differences import own_wording
from survey.models import Version

if TYPE_CHECKING:
    import pandas as pd

COLUMNS = (
    *("condition", "pipeline", "steps_off", "model", "prompt_version", "own_prompts", "desk"),
    *("version", "simulated"),
)


def frame(versions: Iterable[Version], simulated: bool) -> "pd.DataFrame":
    import pandas as pd

    rows = [_row(version, arm) for version in versions for arm in version.design.arms]
    return pd.DataFrame(rows, columns=COLUMNS).assign(simulated=simulated)


def _row(version: Version, arm: Arm) -> dict[str, Any]:
    setup = version.setups.get(arm.name)
    return {
        "condition": arm.name,
        "pipeline": arm.condition,
        "steps_off": " ".join(arm.steps_off),
        "model": setup.model if setup else "",
        "prompt_version": setup.prompt_version if setup else "",
        "own_prompts": " ".join(own_wording(arm)),
        "desk": " ".join(version.design.desk_of(arm)),
        "version": version.number,
    }
