"""The check that needs no encoder."""

from tutor.language import slip_help, slips
from tutor.language.proofreading.terms import BASIC, RELEASED_KINDS, Error, Proofreading


def by_rules(text: str) -> Proofreading:
    errors: list[Error] = []
    for slip in slips.find(text):
        if not errors or errors[-1].end <= slip.start:
            quote = text[slip.start : slip.end]
            near = slip_help.spellings_near(quote) if slip.kind == slips.SPELLING else ()
            hint, rule = slip_help.LESSONS[slip.kind].question, slips.HINTS[slip.kind]
            kind, fix = RELEASED_KINDS[slip.kind], next(iter(near), None)
            errors.append(Error(start=slip.start, end=slip.end, type=kind, hint=hint, rule=rule, fix=fix))
    return Proofreading(errors=errors, detector=BASIC)
