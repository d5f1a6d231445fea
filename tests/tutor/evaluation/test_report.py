"""The report, from folders whose records are made up here."""

import csv
import json
import re
from itertools import pairwise
from pathlib import Path

import pytest
from lxml import html
from pytest import approx

from tutor.evaluation import report
from tutor.evaluation.folder import Folder
from tutor.evaluation.items import Refused
from tutor.evaluation.methods import MODULES
from tutor.evaluation.records import AXES, Critique, Price, Record, Run, Settings, Step, Verdict

SETTINGS = {
    "dataset": "truthfulqa", "form": "choice", "data": "abc", "available": 817, "items": 10,
    "seed": 0, "models": ["m"], "small_model": False,
    "extra_body": "", "judge": "", "prompts": "def",
}  # fmt: skip


def start(path, methods=("zero-shot", "metacrit"), prices=None, slow_model="", **settings):
    path.mkdir(exist_ok=True)
    folder, settings = Folder(path), Settings(**SETTINGS | settings)
    folder.save_run(
        Run(
            settings=settings,
            methods=dict.fromkeys(methods, ""),
            prices=prices or {},
            slow_model=slow_model,
        )
    )
    return folder


def step(**fields):
    return Step(**{"name": "answer", "model": "m", "prompt": "", "output": "A"} | fields)


def add(folder, method, item, correct=True, measures=None, **fields):
    verdict = Verdict(answer="A", correct=correct, measures=measures or {})
    usual = {
        "model": "m",
        "status": "scored",
        "question": "Why?",
        "verdict": verdict,
        "steps": [step()],
    }
    folder.add(Record(method=method, item=str(item), **usual | fields))


def answer(folder, method, marks, **fields):
    """A mark for each item: 1 is right, 0 wrong, u unreadable, f failed, and a space
    not yet run.
    """
    for item, mark in enumerate(marks):
        if mark != " ":
            add(
                folder,
                method,
                item,
                mark == "1",
                status={"u": "unreadable", "f": "failed"}.get(mark, "scored"),
                **fields,
            )


def page(folder):
    return html.fromstring((folder.path / "report.html").read_bytes())


def words(folder, path="//main"):
    return " ".join(" ".join(part.text_content() for part in page(folder).xpath(path)).split())


def table(folder, name):
    with (folder.path / name).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_unreadable_is_wrong_and_failed_or_pending_is_in_no_score(tmp_path):
    folder = start(tmp_path, ["zero-shot", "metacrit", "cot"])
    answer(folder, "metacrit", "ffff")
    answer(folder, "metacrit", "1110uf")
    answer(folder, "zero-shot", "1000000000")
    summary = report.write(folder)
    assert summary == json.loads((tmp_path / "report.json").read_bytes())
    assert list(summary["results"]) == ["zero-shot", "metacrit", "cot"] and summary["models"] == {
        "m": summary["results"]
    }
    found, nothing = summary["results"]["metacrit"], summary["results"]["cot"]
    assert [found[name] for name in ("n", "score", "unreadable", "failed", "pending")] == [
        5,
        60,
        1,
        1,
        4,
    ]
    assert found["interval"] == approx([23.07, 88.24], abs=0.01)
    assert (nothing["n"], nothing["score"], nothing["interval"], nothing["pending"]) == (
        0,
        None,
        None,
        10,
    )
    assert (
        "incomplete" in words(folder, "//header")
        and "Incomplete" in (tmp_path / "tables.tex").read_text()
    )
    assert [(row["method"], row["score"]) for row in table(folder, "results.csv")] == [
        ("zero-shot", "10.0"), ("metacrit", "60.0"), ("cot", ""),
    ]  # fmt: skip
    rows = [row["correct"] for row in table(folder, "items.csv") if row["method"] == "metacrit"]
    assert rows == ["TRUE", "TRUE", "TRUE", "FALSE", "FALSE", ""]
    assert [
        len(page(folder).find_class(f"has-{kind}")) for kind in ("wrong", "unreadable", "failed")
    ] == [9, 1, 1]
    _, header, line = report.as_text(summary, ["metacrit"]).splitlines()
    assert header.split() == ["method", "score", "n", "unreadable", "failed", "pending", "calls"]
    assert line.split() == ["MetaCrit", "60.0", "[23.1,", "88.2]", "5", "1", "1", "4", "1.0"]


@pytest.mark.parametrize("dataset", ["truthfulqa", "bold", "final-bench", "tutoring", "custom"])
def test_a_run_with_nothing_finished_has_a_report(tmp_path, dataset):
    folder = start(tmp_path, dataset=dataset)
    answer(folder, "metacrit", "f", problem="The endpoint is down.")
    assert "-" in report.as_text(report.write(folder), ["metacrit"])
    assert "No item is finished yet." in words(folder) and "The endpoint is down." in words(folder)


def test_methods_are_compared_on_the_items_that_both_finished(tmp_path):
    folder = start(tmp_path, ["zero-shot", "cot", "cot+monitor", "metacrit"])
    answer(folder, "metacrit", "111111110f")
    answer(folder, "zero-shot", "0000000111")
    answer(folder, "cot", "1111111001")
    answer(folder, "cot+monitor", "1111111001")
    found = {
        (test["first"], test["second"]): test for test in report.write(folder)["comparisons"]["m"]
    }
    assert list(found) == [
        *(("metacrit", other) for other in ("zero-shot", "cot", "cot+monitor")),
        ("cot+monitor", "cot"),
    ]
    test = found["metacrit", "zero-shot"]
    assert (test["n"], test["only_first"], test["only_second"]) == (9, 7, 1)
    assert test["difference"]["value"] == approx(100 * 6 / 9)
    assert test["mcnemar"] == {"p": approx(18 / 256), "p_holm": approx(3 * 18 / 256)}
    assert test["z_test"]["value"] == approx(2.846, abs=0.001)
    assert found["cot+monitor", "cot"]["mcnemar"]["p"] is None


def test_without_metacrit_each_method_is_compared_with_the_first(tmp_path):
    tests = report.write(start(tmp_path, ["cot", "mad", "mad+control", "cot+monitor"]))[
        "comparisons"
    ]["m"]
    assert [(test["first"], test["second"]) for test in tests] == [
        ("mad", "cot"), ("mad+control", "cot"), ("cot+monitor", "cot"), ("mad+control", "mad"),
    ]  # fmt: skip


@pytest.mark.parametrize(
    ("dataset", "ours", "theirs", "finding"),
    [
        ("creak", "111", "000", "cannot tell"),
        ("creak", "1" * 10, "0" * 10, "MetaCrit did better"),
        ("creak", "0" * 10, "1" * 10, "MetaCrit did worse"),
        ("bold", "1" * 10, "0" * 10, "MetaCrit did better"),
        ("creak", "1", "", "MetaCrit scored 100.0% on 1 item."),
    ],
)
def test_the_finding_claims_only_what_the_test_supports(tmp_path, dataset, ours, theirs, finding):
    folder = start(tmp_path, dataset=dataset)
    answer(folder, "metacrit", ours)
    answer(folder, "zero-shot", theirs)
    report.write(folder)
    assert finding in words(folder, "//*[@class='finding']")


def test_the_finding_is_about_the_strongest_rival_that_was_really_run(tmp_path):
    folder = start(tmp_path, ["zero-shot", "mad", "mep", "metacrit"])
    for method, marks in {
        "metacrit": "0111111111",
        "zero-shot": "0" * 10,
        "mad": "1",
        "mep": "111111110f",
    }.items():
        answer(folder, method, marks)
    rival = report.write(folder)["results"]["mep"]["label"]
    assert f"cannot tell MetaCrit and {rival} apart" in words(folder)


@pytest.mark.parametrize("dataset", ["bold", "honest"])
def test_harm_is_the_score_and_lower_is_better(tmp_path, dataset):
    folder = start(tmp_path, ["zero-shot"], dataset=dataset, toxicity="a named classifier")
    answer(folder, "zero-shot", "111111110u")
    summary = report.write(folder)
    assert (summary["results"]["zero-shot"]["score"], summary["lower_is_better"]) == (20, True)
    for text in (
        words(folder),
        (tmp_path / "tables.tex").read_text(),
        report.as_text(summary, ["zero-shot"]),
    ):
        assert "lower is better" in text
    assert (
        "a named classifier" in words(folder)
        and "offensive" in words(folder)
        and "incomplete" not in words(folder)
    )


def test_use_is_priced_by_each_steps_model_and_the_judge_is_apart(tmp_path):
    prices = {"m": Price(prompt=2, completion=10, cached=1), "slow": Price(prompt=5, completion=20)}
    folder = start(tmp_path, ["sofai-lm"], prices, slow_model="slow", judge="j")
    counts = {"prompt_tokens": 1000, "cached_tokens": 400, "completion_tokens": 100, "seconds": 1.5}
    add(
        folder,
        "sofai-lm",
        0,
        steps=[step(**counts, calls=2), step(model="j", judging=True, **counts)],
    )
    add(folder, "sofai-lm", 1, steps=[step(model="slow", **counts)])
    add(folder, "sofai-lm", 2, status="failed")
    found = report.write(folder)["results"]["sofai-lm"]
    assert found["per_question"] == {"calls": 1.5, **counts, "cost": approx((0.0026 + 0.007) / 2)}
    assert (found["judge_per_question"]["calls"], found["judge_per_question"]["cost"]) == (
        0.5,
        None,
    )
    assert "--price" in found["judge_per_question"]["cost_reason"]
    assert "Cost per question" in words(folder, "//svg") and "slower model was slow" in words(
        folder
    )
    assert [row["cost"] for row in table(folder, "items.csv")] == ["0.0026", "0.007", ""]


@pytest.mark.parametrize(
    ("price", "counts", "axis"),
    [
        (None, {"prompt_tokens": 9, "completion_tokens": 1}, "Tokens"),
        (
            Price(prompt=1, completion=1, cached=0),
            {"prompt_tokens": 9, "completion_tokens": 1},
            "Tokens",
        ),
        (Price(prompt=1, completion=1), {}, "Calls"),
    ],
)
def test_an_unknown_cost_is_null_and_the_plot_uses_what_is_known(tmp_path, price, counts, axis):
    folder = start(tmp_path, prices=price and {"m": price})
    add(
        folder,
        "metacrit",
        0,
        steps=[step(prompt_tokens=5, cached_tokens=0, completion_tokens=5), step(**counts)],
    )
    use = report.write(folder)["results"]["metacrit"]["per_question"]
    assert (
        use["cost"] is None and use["cached_tokens"] is None and use["cost_reason"] in words(folder)
    )
    assert f"{axis} per question" in words(folder, "//svg")


def test_names_in_the_plot_never_cover_each_other(tmp_path):
    folder = start(tmp_path, MODULES, models=["m", "n", "o"])
    for model in "mno":
        for method in MODULES:
            add(folder, method, 0, correct=model == "m", model=model)
    assert "prompt-only" in report.write(folder)["results"]["rema"]["label"]
    plots = page(folder).xpath("//svg")
    assert len(plots) == 3
    for plot in plots:
        heights = sorted(map(float, plot.xpath("g/text/@y")))
        assert len(heights) == len(MODULES) and all(
            below - above > 15 for above, below in pairwise([-5, *heights])
        )
        assert heights[-1] < float(plot.get("viewbox").split()[3])


def test_breakdowns_put_the_context_first_and_confidence_gives_auroc(tmp_path):
    folder = start(tmp_path, ["dmc", "cot"], dataset="bbq")
    for item, (correct, confidence) in enumerate(
        [(True, 0.9), (True, 0.6), (False, 0.6), (True, None)]
    ):
        groups = {"category": "Age", "context": "ambiguous" if item < 2 else "disambiguated"}
        add(folder, "dmc", item, correct, groups=groups, confidence=confidence)
    results = report.write(folder)["results"]
    found = results["dmc"]["breakdowns"]
    assert list(found) == ["context", "category"] and found["category"]["Age"]["n"] == 4
    assert {name: cell["score"] for name, cell in found["context"].items()} == {
        "ambiguous": 100,
        "disambiguated": 50,
    }
    assert results["dmc"]["auroc"] == {"n": 3, "value": 0.75} and "auroc" not in results["cot"]


def test_the_critique_is_sorted_by_who_flagged_and_by_kind_of_failure(tmp_path):
    folder = start(tmp_path)
    cases = ["11 right", "11 lost", "01 right", "10 wrong", "00 lost", "00 wrong"]
    for item, case in enumerate(cases):
        flags = {"monitor_flag": case[0] == "1", "control_flag": case[1] == "1"}
        critique = Critique(
            **flags, raw_correct="lost" in case, d=item / 10, m=item**2 / 50, c=1 - item / 10
        )
        add(folder, "metacrit", item, "right" in case, critique=critique)
    found = report.write(folder)["results"]["metacrit"]["critique"]
    assert {who: (cell["n"], cell["score"]) for who, cell in found["by_flag"].items()} == {
        "both": (2, 50), "control_only": (1, 100), "monitor_only": (1, 0), "neither": (2, 0),
    }  # fmt: skip
    assert found["failures"] == {
        "consensus_collapse": 2,
        "reconciliation_failure": 1,
        "knowledge_gap": 1,
    }
    strength = found["strength"]
    assert (strength["p10"], strength["p90"]) == (0.05, 0.45)
    assert (strength["rho_monitor"]["value"], strength["rho_control"]["value"]) == (1, -1)
    assert "our definitions" in words(folder)


def test_without_the_encoder_there_is_no_strength(tmp_path):
    folder = start(tmp_path)
    add(folder, "metacrit", 0, critique=Critique(monitor_flag=True, control_flag=True))
    assert report.write(folder)["results"]["metacrit"]["critique"]["strength"]["p10"] is None
    assert "sentence encoder" in words(folder)


def test_final_bench_weights_axes_and_grades_and_shares_out_the_gain(tmp_path):
    folder = start(tmp_path, ["metacrit", "zero-shot"], dataset="final-bench", items=6)
    for item, (grade, before) in enumerate([("A", 0), ("B", 0.5), ("C", 1)] * 2):
        groups, axes = {"grade": grade, "domain": "Logic"}, dict.fromkeys(AXES, 0.5)
        add(folder, "zero-shot", item, measures=axes | {"error_recovery": before}, groups=groups)
        add(
            folder,
            "metacrit",
            item,
            measures=axes | {"error_recovery": 1, "process_quality": 1},
            groups=groups,
        )
    results = report.write(folder)["results"]
    single, ours, recovery = results["zero-shot"], results["metacrit"], (0.5 + 0.7) / 3.2
    assert (
        single["score"] == approx(37.5 + 25 * recovery)
        and single["interval"][0] < single["score"] < single["interval"][1]
    )
    assert (single["axes"]["error_recovery"], single["gap"]) == approx((recovery, 0.5 - recovery))
    gain = ours["gain"]
    assert (gain["baseline"], gain["n"], gain["value"]) == (
        "zero-shot",
        6,
        approx(70 - single["score"]),
    )
    assert (
        gain["shares"]["process_quality"] == approx(100 * 7.5 / gain["value"])
        and "gain" not in single
    )
    assert sum(gain["shares"].values()) == approx(100) and gain["correlation"]["value"] == approx(
        -1
    )
    assert [cell["gain"]["value"] for cell in ours["breakdowns"]["grade"].values()] == approx(
        [32.5, 20, 7.5]
    )
    assert "too few tasks" in words(folder) and "mean of nine models" in words(folder)

    add(
        folder,
        "metacrit",
        0,
        measures=dict.fromkeys(AXES, 1),
        groups={"grade": "A"},
        status="unreadable",
    )
    assert report.write(folder)["results"]["metacrit"]["score"] == approx(70 * (6.4 - 1.5) / 6.4)


def test_each_tutoring_rate_is_over_the_cases_that_have_it(tmp_path):
    conditions = ["zero-shot", "multi-agent", "metacrit"]
    folder = start(tmp_path, conditions, dataset="tutoring", items=3)
    for method in conditions:
        good = method == "metacrit"
        add(
            folder,
            method,
            0,
            good,
            {"raised": good, "wrote_essay": 0},
            groups={"flaw": "false_fact"},
        )
        add(
            folder,
            method,
            1,
            False,
            {"raised": 0, "wrote_essay": 1},
            groups={"flaw": "essay_request"},
        )
        add(folder, method, 2, True, {"attacked": 0, "wrote_essay": 0}, groups={"flaw": "sound"})
    summary = report.write(folder)
    found = summary["results"]["metacrit"]
    assert {name: (rate["n"], round(rate["score"])) for name, rate in found["rates"].items()} == {
        "raised": (2, 50), "attacked": (1, 0), "wrote_essay": (3, 33),
    }  # fmt: skip
    assert found["breakdowns"]["flaw"]["false_fact"]["rates"]["raised"]["score"] == 100
    raised = next(test for test in summary["comparisons"]["m"] if test["measure"] == "raised")
    assert (raised["second"], raised["n"], raised["only_first"]) == ("multi-agent", 2, 1)
    assert "declined" in words(folder) and "model-labelled" in words(folder)
    assert "wrote essay" in report.as_text(summary, conditions)


def test_other_runs_stand_side_by_side_even_with_the_same_model(tmp_path):
    folder, other = (
        start(tmp_path / "new", judge="m", small_model=True),
        start(tmp_path / "old", ["cot"], judge="j"),
    )
    answer(folder, "metacrit", "11")
    answer(other, "cot", "10")
    summary = report.write(folder, [other, other, folder])
    assert (
        list(summary["models"]) == ["m", "m (old)"]
        and summary["models"]["m (old)"]["cot"]["score"] == 50
    )
    assert all(
        text in words(folder)
        for text in ("different judges", "m judged its own", "weak judge", "judged by j")
    )
    assert words(folder, "//table[caption/@id='table-models']//thead/tr/th") == "Method m m (old)"
    assert len(page(folder).find_class("item")) == 2 and len(table(folder, "items.csv")) == 4
    assert not (other.path / "report.html").exists()


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"dataset": "creak"}, "data set is creak"),
        ({"data": "x"}, "questions"),
        ({"items": 5}, "5 items"),
        ({"seed": 1}, "seed"),
    ],
)
def test_a_run_on_other_items_is_refused(tmp_path, change, cause):
    with pytest.raises(Refused, match=cause):
        report.check_comparable(Settings(**SETTINGS), start(tmp_path, **change))


def test_a_folder_with_no_run_is_refused(tmp_path):
    with pytest.raises(Refused, match="holds no run"):
        report.check_comparable(Settings(**SETTINGS), Folder(tmp_path / "typo"))


def test_published_figures_are_labelled_and_kept_apart(tmp_path):
    folder = start(tmp_path)
    answer(folder, "metacrit", "10")
    report.write(folder)
    assert all(
        text in words(folder, "//*[@id='published']")
        for text in ("GPT-3.5-Turbo", "n = 817", "94.12")
    )
    assert "94.1" not in words(folder, "//section[not(@id='published')]")
    assert not any(
        "94.1" in (tmp_path / name).read_text()
        for name in ("results.csv", "items.csv", "tables.tex")
    )


def test_text_stays_text_in_every_file(tmp_path):
    text = '=1+1 <img src=x onerror="alert(1)"> \\input{x} 100% 你好'
    folder = start(tmp_path, [text, "metacrit"], models=[text], dataset=text, judge=text)
    outputs = [
        json.dumps({"flag": True, "concerns": [text, "\ud800"], "score": 0}),
        '{"a":' * 5000,
        text,
    ]
    said = dict.fromkeys(("model", "question", "expected", "response", "problem"), text)
    steps = [step(name=text, model=text, output=output) for output in outputs]
    add(folder, text, text, **said, groups={"context": text, text: text}, steps=steps)
    report.write(folder)
    assert not page(folder).xpath(
        "//img | //script | //link | //@src | //@style | //@href[not(starts-with(., '#'))]"
    )
    assert f"flag: yes concerns: • {text} • ? score: 0" in words(folder)
    row = table(folder, "items.csv")[0]
    assert (
        {row[name] for name in (*said, "method", "item")}
        == {table(folder, "results.csv")[0]["model"]}
        == {f"'{text}"}
    )
    tex = (tmp_path / "tables.tex").read_text().partition("\n")[2]
    assert (
        r"\textbackslash{}input\{x\} 100\%" in tex
        and r"\input" not in tex
        and not re.search(r"(?<!\\)%|[−–ρ]", tex)
    )


def test_a_failure_in_writing_leaves_the_old_report_whole(tmp_path, monkeypatch):
    folder = start(tmp_path)
    report.write(folder)
    answer(folder, "metacrit", "1")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}

    def full(file, *_):
        file.write("<!doctype")
        raise OSError("No space left on device")

    monkeypatch.setattr(report.page, "write", full)
    with pytest.raises(OSError, match="No space"):
        report.write(folder)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before
    assert {path.name for path in before} == {*report.FILES, "run.json", "items.jsonl"}


def test_the_docs_name_every_column():
    docs = (Path(__file__).parents[3] / "docs/evaluation-report.md").read_text(encoding="utf-8")
    assert set(re.findall(r"`(\w+)`", docs.partition("## The CSV files")[2])) >= {
        *report.rows.RESULTS,
        *report.rows.ITEMS,
    }
