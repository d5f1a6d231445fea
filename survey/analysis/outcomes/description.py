"""The analysis in words, from the plan alone, so that it can be registered before any data."""

from survey.analysis.outcomes.plan import FEWEST_CLASSES, FEWEST_IN_AN_ARM, AnalysisPlan

COVARIATES = {"baseline": "the pre-test", "class": "class", "stratum": "stratum"}
OF_TASKS = "Each of a task's parallel prompts counts as a task of its own."
PLURALS = {"participant": "participants", "class": "classes"}


def describe(plan: AnalysisPlan) -> dict[str, str]:
    """Plain text for `outcome`, `model`, `inference` and `missing`, in that order.

    It is in the present tense, which suits both a preregistration and a methods paragraph.
    """
    parts = {"outcome": _outcome, "model": _model, "inference": _inference, "missing": _missing}
    return {name: " ".join(sentences(plan)) for name, sentences in parts.items()}


def _outcome(plan: AnalysisPlan) -> list[str]:
    when = f" at the wave “{plan.title_of(plan.primary_wave)}”" if plan.primary_wave else ""
    primary, *others = (_contrast(plan, position) for position in range(len(plan.contrasts)))
    sentences = [
        f"The primary outcome is “{plan.label(plan.outcome)}”{when}, averaged over a participant's "
        "tasks.",
        f"The primary contrast is {primary}.",
    ]
    if others:
        verb = "contrast is" if len(others) == 1 else "contrasts are"
        sentences.append(f"The other planned {verb} {_listed(others)}.")
    if "baseline" in plan.covariates:
        sentences.append(f"The pre-test is the wave “{plan.title_of(plan.baseline or '')}”.")
    return sentences


def _contrast(plan: AnalysisPlan, position: int) -> str:
    contrast = plan.contrasts[position]
    arms = f"“{contrast.first}” minus “{contrast.second}”"
    return f"{arms} ({contrast.name})" if contrast.name else arms


def _model(plan: AnalysisPlan) -> list[str]:
    if plan.model == "paired":
        return ["Each contrast is a paired t test on the participants' means in its two arms."]
    if plan.model == "welch":
        return ["Each contrast is Welch's t test on the participants' means."]
    several_waves = len(plan.follow_ups) > 1
    terms = ["arm", "wave", "their interaction"] if several_waves else ["arm"]
    terms += [*(COVARIATES[name] for name in plan.covariates), "task"]
    if plan.model == "regression":
        return [f"The outcome is analysed by linear regression on {_listed(terms)}.", OF_TASKS]
    waves = _listed([f"“{plan.title_of(wave)}”" for wave in plan.follow_ups])
    where = f" at the waves {waves}" if several_waves else ""
    intercepts = _listed([PLURALS[name] for name in plan.random_intercepts])
    sentences = [
        f"The outcome{where} is analysed by a linear mixed model, fitted by restricted maximum "
        f"likelihood, with fixed effects of {_listed(terms)}, and random intercepts for "
        f"{intercepts}."
    ]
    if several_waves:
        varying = "the pre-test and of task" if "baseline" in plan.covariates else "task"
        sentences.append(f"The effects of {varying} may differ between waves.")
    return [*sentences, OF_TASKS]


def _inference(plan: AnalysisPlan) -> list[str]:
    sentences = []
    if plan.model in ("regression", "mixed"):
        sentences.append(
            f"Standard errors are robust and clustered by {plan.unit}, with Bell and McCaffrey's "
            "correction for small samples (CR2) and Satterthwaite's degrees of freedom."
        )
    if plan.unit == "class":
        sentences.append(
            f"No difference is estimated with fewer than {FEWEST_CLASSES} classes, or fewer than "
            f"{FEWEST_IN_AN_ARM} in either of its arms."
        )
    sentences.append("Tests are two-sided at the 5% level, and intervals are 95% intervals.")
    if len(plan.contrasts) > 1:
        sentences.append(
            f"Holm's correction covers the p-values of the {len(plan.contrasts)} planned "
            "contrasts, and the intervals are not corrected."
        )
    return [
        *sentences,
        "The effect size is Hedges' g: the difference over the two arms' pooled, unadjusted "
        "standard deviation.",
        "Any other outcome or wave is exploratory.",
    ]


def _missing(plan: AnalysisPlan) -> list[str]:
    if plan.exclusions:
        sentences = ["Participants who meet the plan's rules for exclusion are left out."]
    else:
        sentences = [
            "Everyone who was assigned is kept as assigned, whether or not they used a tutor or "
            "finished (intention to treat)."
        ]
    if "baseline" in plan.covariates:
        sentences.append("A missing pre-test is replaced by the mean pre-test over all arms.")
    if plan.model in ("paired", "welch"):
        needed = "in both of its arms" if plan.model == "paired" else "in one of its arms"
        return [
            *sentences,
            f"Missing outcomes are not imputed: a contrast uses those who have a value {needed}, "
            "and assumes that values are missing completely at random.",
            "Drop-out is reported by arm.",
        ]
    return [
        *sentences,
        "Missing outcomes are not imputed: the model uses every value that was observed, and "
        "assumes that the others are missing at random, given its terms and the observed values.",
        "A participant with no outcome therefore adds nothing to a difference, but counts in the "
        "adjusted means and in the drop-out, which is reported by arm.",
    ]


def _listed(items: list[str]) -> str:
    return items[0] if len(items) == 1 else f"{', '.join(items[:-1])} and {items[-1]}"
