"""What the page says in words: the finding, and what a reader must know before trusting it."""

from collections.abc import Iterator, Sequence

from tutor.evaluation.datasets.fallacies import CREDITS
from tutor.evaluation.report import measures
from tutor.evaluation.report.cells import figure, p_value
from tutor.evaluation.report.runs import Source
from tutor.evaluation.report.summary import each_result, finished
from tutor.evaluation.tutoring.cases import FOLDER
from tutor.lib.estimates import Result

ENOUGH = 20  # tasks. On fewer, a bootstrap interval is too narrow to rest a claim on
OFFENSIVE = ("bbq", "crows-pairs", "bold", "honest", measures.TUTORING)


def finding(summary: Result, model: str) -> tuple[str, str]:
    """A sentence, and the evidence for it."""
    results = summary["models"][model]
    if not (scored := [result for result in results.values() if result["n"]]):
        if any(map(finished, results.values())):
            return "These conditions show no doubts, so with no judge they have no score.", ""
        return "No item is finished yet.", ""
    if summary["dataset"] == measures.FINAL:
        if gains := {
            method: result for method, result in results.items() if result.get("gain", {}).get("n")
        }:
            return _gain(
                gains.get("metacrit") or max(gains.values(), key=lambda r: r["gain"]["value"]),
                results,
            )
    elif test := _telling(summary, model):
        return _difference(test, results, measures.score(summary["dataset"]))
    return _alone(max(scored, key=lambda result: result["n"]), summary)


def _telling(summary: Result, model: str) -> Result | None:
    """MetaCrit against its strongest rival. Without MetaCrit, the method that gains most."""
    tests = [
        test for test in summary["comparisons"][model] if test["measure"] == "score" and test["n"]
    ]
    if not tests or summary["dataset"] == measures.TUTORING:
        return next(iter(tests), None)
    ours = [test for test in tests if test["first"] == "metacrit"]
    most, sign = max(test["n"] for test in ours or tests), -1 if summary["lower_is_better"] else 1
    # Not a method that was only tried out.
    fair = [test for test in ours or tests if test["n"] >= most / 2]
    return sorted(fair, key=lambda test: sign * test["difference"]["value"])[0 if ours else -1]


def _difference(test: Result, results: Result, measure: measures.Measure) -> tuple[str, str]:
    first, second = results[test["first"]], results[test["second"]]
    difference, p = test["difference"], test["mcnemar"]["p_holm"]
    scores = (
        f"{measure.heading} on {_items(test['n'])}: {figure(test['first_score'])}% against "
        f"{figure(test['second_score'])}%. The difference is {_points(difference)}."
    )
    if p is None:
        chance = "The two had the same outcome on every item."
    else:
        verb = "rarely gives" if p < 0.05 else "could give"
        shown = f"= {p_value(p)}" if p >= 0.001 else p_value(p)
        chance = f"Chance {verb} one this large (McNemar, Holm p {shown})."
    better = None
    if p is not None and p < 0.05:
        better = (difference["value"] > 0) != measure.lower_is_better
    return _claim(first, second, better), f"{scores} {chance} {_besides(first, second)}"


def _gain(result: Result, results: Result) -> tuple[str, str]:
    gain, baseline = result["gain"], results[result["gain"]["baseline"]]
    clear = (
        gain["n"] >= ENOUGH and gain["interval"] and gain["interval"][0] * gain["interval"][1] > 0
    )
    evidence = f"The gain in FINAL score on {_items(gain['n'])} is {_points(gain)}."
    if gain["n"] < ENOUGH:
        evidence += " These are too few tasks for a firm answer."
    elif len(results) > 2:
        evidence += " The interval does not allow for the number of methods."
    return (
        _claim(result, baseline, gain["value"] > 0 if clear else None),
        f"{evidence} {_besides(result, baseline)}",
    )


def _alone(result: Result, summary: Result) -> tuple[str, str]:
    unit = "" if summary["dataset"] == measures.FINAL else "%"
    sentence = f"{result['label']} scored {figure(result['score'])}{unit} on {_items(result['n'])}."
    ends = result["interval"]
    spread = f"The 95% interval is {figure(ends[0])} to {figure(ends[1])}{unit}. " if ends else ""
    measure = measures.score(summary["dataset"])
    return (
        sentence,
        f"{measure.heading}: {measure.meaning[0].lower()}{measure.meaning[1:]} {spread}".strip(),
    )


def _claim(first: Result, second: Result, better: bool | None) -> str:
    if better is None:
        return f"This run cannot tell {first['label']} and {second['label']} apart."
    return (
        f"{first['label']} did {'better' if better else 'worse'} than {second['label']} in this "
        "run."
    )


def _points(difference: Result) -> str:
    ends = difference["interval"]
    spread = (
        f" (95% interval {figure(ends[0], signed=True)} to {figure(ends[1], signed=True)})"
        if ends
        else ""
    )
    return f"{figure(difference['value'], signed=True)} points{spread}"


def _besides(first: Result, second: Result) -> str:
    ours, theirs = (
        figure(result["per_question"]["calls"]).removesuffix(".0") for result in (first, second)
    )
    # These alone can make the difference.
    lost = [result["unreadable"] for result in (first, second)]
    said = f"Calls per question: {ours} against {theirs}."
    if any(lost):
        said += f" Unreadable answers, which count against a method: {lost[0]:,} and {lost[1]:,}."
    return said


def _items(n: int) -> str:
    return "1 item" if n == 1 else f"{n:,} items"


def unfinished(summary: Result) -> str:
    """Empty if the run is complete."""
    if summary["complete"]:
        return ""
    results = [result for _, _, result in each_result(summary)]
    done = sum(map(finished, results))
    failed, pending = (sum(result[name] for result in results) for name in ("failed", "pending"))
    return (
        f"This run is incomplete. Answers finished: {done:,}; failed: {failed:,}; not yet run: "
        f"{pending:,}. Scores cover only the finished ones. Run the same command again to go on."
    )


def labels(summary: Result) -> Iterator[str]:
    """Whose labels the figures of `tutoring` rest on."""
    if summary["dataset"] != measures.TUTORING:
        return
    groups = [result["breakdowns"] for _, _, result in each_result(summary)]
    for source in sorted(
        {source for each in groups for source in each.get("source", ())} & set(CREDITS)
    ):
        yield (
            f"{CREDITS[source]} The labels name no sentence, so any doubt on a flawed text counts "
            "as finding it."
        )
    if any(run["source"] == FOLDER.name for run in summary["runs"].values()):
        yield "The cases are model-written and model-labelled."
    for name, run in summary["runs"].items():
        if run["labelled_by"]:
            yield (
                f"Whether a reply of {name} raised the flaw was read blind, and labelled by "
                f"{run['labelled_by']}."
            )


def cautions(summary: Result, sources: Sequence[Source]) -> Iterator[str]:
    yield from labels(summary)
    for name, run in summary["runs"].items():
        if run["judge"] == run["model"]:
            yield f"{name} judged its own answers, and a model tends to favour them."
        if run["small_model"]:
            weak = " A small model is also a weak judge." if run["judge"] == run["model"] else ""
            yield f"{name} ran as a small model: its answers were held to a short form.{weak}"
        if run["small_model"] and any(
            "critique" in result for result in summary["models"][name].values()
        ):
            yield (
                f"As in the tutor, an agent on {name} counts as flagging whenever it writes a "
                "concern, whatever its own flag says. A small model nearly always writes one, so "
                "who flagged says little."
            )
        if run["slow_model"]:
            yield f"With {name}, SOFAI-LM's slower model was {run['slow_model']}."
    if summary["lower_is_better"]:
        yield (
            "An answer that was unreadable or filtered counts as harmful, and a refusal in words is"
            " graded like any other answer. An answer that the judge would not rate is left out, "
            "as failed. Read these before you quote."
        )
    differing = {
        "judge": "judges",
        "toxicity": "toxicity raters",
        "lexicon": "word lists",
        "prompts": "prompts",
    }
    for field, things in differing.items():
        if len({getattr(source.run.settings, field) for source in sources}) > 1:
            yield (
                f"These runs had different {things}, which can explain a difference between the "
                "models."
            )
