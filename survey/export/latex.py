"""The results as LaTeX tables. They need only the booktabs package."""

from collections.abc import Callable, Iterator

from survey.analysis.figures import arms_in, named_aspects
from survey.analysis.figures_canvas import title_of
from survey.design import RATING
from survey.results.measures.raters import RESEARCHERS_SCORE
from survey.results.results import Results
from tutor.lib.latex import PREAMBLE, escape, table

Row = list[str]
KAPPAS = {
    "kappa_between_tasks": "between tasks",
    "kappa_between_participants": "between participants",
}


def results_tables(results: Results) -> str:
    aspects = [_aspects(results)] if results["study"]["asks_aspects"] else []
    scores_are_primary = results["analysis"]["plan"]["outcome"] == RESEARCHERS_SCORE
    tables = [*aspects, _primary(results), *([] if scores_are_primary else _drafts(results))]
    return "\n".join([PREAMBLE, *tables])


def _aspects(results: Results) -> str:
    aspects = named_aspects(results).values()
    header = ["", *(escape(name) for name, _ in aspects)]
    columns = [numbers for _, numbers in aspects]
    if results["preference"]:
        caption = r"Preference by aspect, in \% of the votes that are not ties"
        return _table(
            results, caption, "aspects", [header, *_preference(columns, results["tests"])]
        )
    rows = _statements(columns, results["tests"])
    return _table(results, "Mean rating by aspect, from 1 to 5", "aspects", [header, *rows])


def _preference(aspects: list[Results], tests: bool) -> Iterator[Row]:
    for arm in _arms(aspects):
        rates = [
            {"value": a["preference"][arm], "interval": a["preference_interval"][arm]}
            for a in aspects
        ]
        yield from _estimates(_name(arm), rates, 1)
    yield _row("Votes (ties)", aspects, lambda aspect: f"{aspect['votes']} ({aspect['ties']})")
    for key, raters in KAPPAS.items():
        yield from _estimates(rf"$\kappa$ {raters}", [aspect[key] for aspect in aspects])
        yield [
            r"\quad raw agreement",
            *(_number(aspect[key].get("agreement")) for aspect in aspects),
        ]
    if tests:
        yield _row("Friedman $p$ (Holm)", aspects, lambda aspect: _p(aspect["friedman"]["p_holm"]))
        yield _row("Kendall's $W$", aspects, lambda aspect: _number(aspect["kendall_w"]["value"]))


def _statements(aspects: list[Results], tests: bool) -> Iterator[Row]:
    for arm in _arms(aspects):
        yield from _estimates(_name(arm), [aspect["means"][arm] for aspect in aspects])
    yield from _estimates(r"Cronbach's $\alpha$", [aspect["cronbach_alpha"] for aspect in aspects])
    if tests:
        yield _row(
            "Welch's ANOVA $p$ (Holm)", aspects, lambda aspect: _p(aspect["welch_anova"]["p_holm"])
        )


def _primary(results: Results) -> str:
    primary, analysis = results["primary"], results["analysis"]
    plan = analysis["plan"]
    others = analysis["outcomes"][plan["outcome"]]["differences"][1 : len(plan["contrasts"])]
    rows = [["", "Estimate", r"95\% CI", "$p$ (Holm)" if others else "$p$"]]
    rows += [_line(_name(arm), mean) for arm, mean in primary["means"].items()]
    rows += [_line(_pair(difference), difference) for difference in (primary, *others)]
    outcome = escape(plan["labels"][plan["outcome"]])
    if plan["outcome"] == RATING:
        outcome = "the mean rating, from 1 to 5"
    if wave := plan["wave_titles"].get(analysis["primary"]["wave"]):
        outcome += f", at {escape(wave)}"
    if analysis["outcomes"][plan["outcome"]]["model"] in ("regression", "mixed"):
        outcome += ". Means are observed, and differences come from the model"
    sample = "" if plan["exclusions"] else f"{analysis['participants']} participants as assigned"
    return _table(results, f"Primary outcome: {outcome}", "primary", rows, sample)


def _drafts(results: Results) -> Iterator[str]:
    for key, caption in {
        "final": "Assisted revision: final drafts",
        "unaided": "Unaided drafts",
    }.items():
        if (drafts := results["drafts"]) and (outcome := drafts[key])["drafts"]:
            rows = [
                ["", "Estimate", r"95\% CI", "$p$ (Holm)"],
                *(_line(_name(arm), mean) for arm, mean in outcome["means"].items()),
                *(_line(_pair(pair), pair) for pair in outcome["pairwise"]),
                _line(r"Raters' weighted $\kappa$", drafts["weighted_kappa"]),
            ]
            adjusted = ", adjusted for the first draft" if outcome["adjusted"] else ""
            yield _table(results, f"{caption}, scored from 0 to 5{adjusted}", key, rows)


def _arms(aspects: list[Results]) -> list[str]:
    return next(map(arms_in, aspects), [])


def _name(arm: str) -> str:
    return escape(title_of(arm))


def _pair(difference: Results) -> str:
    return f"{_name(difference['first'])} $-$ {_name(difference['second'])}"


def _row(name: str, aspects: list[Results], cell: Callable[[Results], str]) -> Row:
    return [name, *map(cell, aspects)]


def _estimates(name: str, estimates: list[Results], digits: int = 2) -> Iterator[Row]:
    yield _row(name, estimates, lambda estimate: _number(estimate["value"], digits))
    yield _row(r"\quad 95\% CI", estimates, lambda estimate: _interval(estimate, digits))


def _line(name: str, estimate: Results) -> Row:
    test = estimate.get("test")
    return [
        name,
        _number(estimate["value"]),
        _interval(estimate),
        _p(test.get("p_holm", test["p"])) if test else "",
    ]


def _number(value: float | None, digits: int = 2) -> str:
    return "--" if value is None else f"${value:z.{digits}f}$"


def _interval(estimate: Results, digits: int = 2) -> str:
    ends = estimate["interval"]
    return f"$[{ends[0]:z.{digits}f}, {ends[1]:z.{digits}f}]$" if ends else "--"


def _p(p: float | None) -> str:
    return "$<0.001$" if p is not None and p < 0.001 else _number(p, 3)


def _table(results: Results, caption: str, key: str, rows: list[Row], sample: str = "") -> str:
    study = results["study"]
    kinds = {"simulated": "Simulated data. ", "pilot": "Pilot data. "}
    marks = "".join(mark for kind, mark in kinds.items() if study[kind])
    sample = sample or f"{results['n']} participants after exclusions"
    about = f"{escape(study['title'])}; {sample}"
    return table(f"{marks}{caption} ({about}).", key, rows)
