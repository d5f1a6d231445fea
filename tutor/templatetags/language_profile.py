"""Drawing a language profile."""

from typing import NamedTuple

from django import template

from tutor.language.scorer.terms import Estimate, LanguageProfile
from tutor.language.traits import Trait, in_order, trait_named

register = template.Library()


class Bar(NamedTuple):
    trait: Trait
    estimate: Estimate
    left: float  # these three are percentages of the scale
    width: float
    middle: float


@register.filter
def bars(profile: LanguageProfile) -> list[Bar]:
    def position(value: float) -> float:
        return min(
            100, max(0, 100 * (value - profile.lowest) / (profile.highest - profile.lowest or 1))
        )

    def bar(key: str) -> Bar:
        each = profile.traits[key]
        return Bar(
            trait_named(key),
            each,
            position(each.low),
            position(each.high) - position(each.low),
            position(each.value),
        )

    return [bar(key) for key in in_order(profile.traits)]
