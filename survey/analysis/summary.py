"""A file's results, and the same as plain text."""

import pandas as pd

from survey.analysis import preference, ratings
from survey.analysis.arms import PAPER_ARMS, reporting_order
from survey.analysis.estimates import Result

AGREEMENT = {
    "kappa_between_tasks": "Cohen's κ between tasks",
    "kappa_between_participants": "Cohen's κ between participants",
    "fleiss_kappa": "Fleiss' κ",
    "krippendorff_alpha": "Krippendorff's α",
}


def analyze_table(table: pd.DataFrame, *, seed: int = 0) -> Result:
    """Choices or ratings, whichever the table holds.

    The primary outcome is as an export marks it, or R1, R2, …
    """
    marks = {"simulated": bool(table.attrs.get("simulated"))}
    arms = reporting_order(table.attrs.get("arms", PAPER_ARMS))
    if "choice" in table:
        return preference.analyze(table, seed=seed, arms=arms) | marks
    result = ratings.analyze_ratings(table, arms=arms) | marks
    primary = table.attrs.get("primary")
    short = table[
        table["question"].isin(primary) if primary else table["question"].str.fullmatch(r"R\d+")
    ]
    if len(short):
        result["primary_contrast"] = ratings.primary_contrast(short, arms=arms) | {
            "questions": sorted(set(short["question"]))
        }
    return result


def as_text(result: Result) -> str:
    lines = ["Simulated participants: no person gave these answers."] if result["simulated"] else []
    contrast = result.get("primary_contrast")
    if contrast and not result["answers"]:  # as in the ratings of a study within subjects
        lines.append("No rating is in an aspect. Brackets hold the contrast's 95% interval.")
        return "\n".join([*lines, *_contrast(contrast)])
    lines.append(f"Participants: {result['participants']}. Scored answers: {result['answers']}.")
    lines.append("Brackets hold 95% intervals. Holm's correction covers all aspects.")
    if contrast:
        lines += _contrast(contrast)
    for key, aspect in result["aspects"].items():
        lines += [
            "",
            key.replace("_", " ").capitalize(),
            *(_choices if "votes" in aspect else _ratings)(aspect),
        ]
    if first := next((aspect for aspect in result["aspects"].values() if "votes" in aspect), None):
        lines += ["", *(f"{name}: {first[key]['raters']}" for key, name in AGREEMENT.items())]
    if result.get("not_scored"):
        lines += ["", f"In no aspect, so not scored: {', '.join(result['not_scored'])}."]
    return "\n".join(lines)


def _contrast(contrast: Result) -> list[str]:
    return ["", f"Mean of {', '.join(contrast['questions'])}", _difference(contrast)]


def _choices(aspect: Result) -> list[str]:
    lines = [_line("Votes", f"{aspect['votes']}, and ties: {aspect['ties']}")]
    for condition, percent in aspect["preference"].items():
        rate = {
            "value": percent,
            "interval": aspect["preference_interval"][condition],
            "reason": aspect.get("reason"),
        }
        lines.append(_line(f"Prefer {condition}, %", _estimate(rate, 1)))
    lines += [_line(name, _agreement(aspect[key])) for key, name in AGREEMENT.items()]
    lines += [
        _line("Friedman", _test(aspect["friedman"])),
        _line("Kendall's W", _estimate(aspect["kendall_w"])),
    ]
    return lines + [
        _line(f"Wilcoxon, {p['first']} vs {p['second']}", _test(p)) for p in aspect["pairwise"]
    ]


def _ratings(aspect: Result) -> list[str]:
    return [
        *(
            _line(f"{name} (n = {mean['n']})", _estimate(mean, 2))
            for name, mean in aspect["means"].items()
        ),
        _line("Welch's ANOVA", _test(aspect["welch_anova"])),
        *map(_difference, aspect["pairwise"]),
        _line("Cronbach's α", _estimate(aspect["cronbach_alpha"], 2)),
    ]


def _difference(pair: Result) -> str:
    test = f"; t = {_test(pair['test'])}" if pair["test"]["p"] is not None else ""
    return _line(f"{pair['first']} minus {pair['second']}", _estimate(pair, 2) + test)


def _agreement(kappa: Result) -> str:
    raw = f"; raw agreement {kappa['agreement']:.0%}" if kappa["agreement"] is not None else ""
    left_out = (
        f"; pairs with no κ: {kappa['pairs_left_out']}" if kappa.get("pairs_left_out") else ""
    )
    return _estimate(kappa).removesuffix(".") + raw + left_out


def _estimate(estimate: Result, digits: int = 3) -> str:
    if estimate["value"] is None:
        return f"none. {estimate['reason']}"
    ends = ", ".join(f"{end:z.{digits}f}" for end in estimate.get("interval") or [])
    return f"{estimate['value']:z.{digits}f}" + (f" [{ends}]" if ends else "")


def _test(test: Result) -> str:
    if test["p"] is None:
        return f"none. {test['reason']}"
    return f"{test['value']:.2f}, p {_p(test['p'])}" + (
        f", after Holm {_p(test['p_holm'])}" if "p_holm" in test else ""
    )


def _p(p: float) -> str:
    return "< 0.001" if p < 0.001 else f"= {p:.3f}"


def _line(name: str, text: str) -> str:
    return f"  {name:<35} {text}"
