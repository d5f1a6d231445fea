"""How many participants a study needs, in words."""

from typing import Any

SPREAD_OF = {
    "within": "the difference between a participant's two ratings",
    "between": "a participant's mean rating",
}


def advice(plan: dict[str, Any]) -> str:
    """`plan` is from `power.participants_needed`."""
    source = "That comes from simulated people, so use your pilot's figure once you have one."
    return (
        f"Recruit {plan['participants']} participants, so that {plan['finishers']} are left after "
        f"{plan['drop_out']:.0%} drop out. A study {plan['layout']} subjects then has "
        f"{plan['power']:.0%} power to find a difference of {plan['effect']:g} rating points "
        f"between metacrit and multi-agent, in a two-sided test at {plan['alpha']:.0%}. This "
        f"assumes a standard deviation of {plan['sd']:.2f} in {SPREAD_OF[plan['layout']]}. "
        f"{source if plan['sd_simulated'] else ''}"
    ).strip()
