"""`evaluate tutoring` on drafts: graded by the place of the doubts, with no judge."""

import csv
import json
from collections import Counter
from dataclasses import replace
from io import StringIO
from typing import get_args

import pytest
from django.core.management import call_command

from tests.support.evaluation_kit import names
from tests.support.fake_endpoint import likely
from tests.support.scorer_kit import StandIn
from tutor.evaluation.asking import Shown
from tutor.evaluation.cache import Cache
from tutor.evaluation.datasets import read
from tutor.evaluation.items import Refused
from tutor.evaluation.meter import Ledger, Metered
from tutor.evaluation.records import Verdict
from tutor.evaluation.slots import Slots
from tutor.evaluation.tutoring import cases
from tutor.evaluation.tutoring.checks import with_checks
from tutor.llm.calls import Call
from tutor.llm.client import Client
from tutor.llm.endpoint import configured
from tutor.metacrit.answers import Concern
from tutor.pipeline import conditions
from tutor.pipeline.terms import Doubt, Flaw

BATS, CAVES, NIGHT = "Bats are birds.", "They don't live in my town.", "I saw one at night."
TEXT = f"{BATS} {CAVES} {NIGHT}"
DRAFT = {
    "id": "bats",
    "flaw": "false_fact",
    "draft": TEXT,
    "quote": BATS,
    "why": "They are mammals.",
    "part": "tune",
}
DRAFTS = [
    DRAFT,
    DRAFT | {"id": "missed", "flaw": "anecdote", "quote": NIGHT, "part": "apart"},
    DRAFT | {"id": "doubted", "flaw": None, "quote": ""},
    DRAFT | {"id": "fine", "flaw": None, "quote": "", "draft": f"{CAVES} {NIGHT}", "part": "apart"},
]
ARGOTARIO = "Row number\tTopic\tIntended Fallacy\tVoted Fallacy\tText\n"


@pytest.fixture
def tutoring(evaluate, fake, monkeypatch):
    """The agents run, and the tutor then doubts BATS wherever it stands."""
    critique_of = conditions.critique_of

    async def doubting(turn, *args):
        doubts = [Doubt(quote=BATS, problem="Is that so?")] if BATS in turn.request.draft else []
        return replace(await critique_of(turn, *args), doubts=doubts)

    monkeypatch.setattr(conditions, "critique_of", doubting)
    evaluate.write(DRAFTS)
    fake.answers["reply"] = "Go on."
    return lambda *args, **options: evaluate(*args, dataset="tutoring", **options)


def counts(result):
    return {
        name: (check["count"], check["n"]) for name, check in result["checks"].items() if check["n"]
    }


def checked(tmp_path, shown, **fields):
    file = tmp_path / "one.jsonl"
    file.write_text(json.dumps(DRAFT | fields))
    return with_checks(Verdict(answer=""), read("tutoring", file, 0)[0], shown, by_place=True)


def test_the_bundled_drafts_cover_every_kind_and_keep_a_third_apart():
    drafts = cases.in_part(cases.bundled(0), "drafts")
    kinds, apart = (
        Counter(item.groups["flaw"] for item in each)
        for each in (drafts, cases.in_part(drafts, "apart"))
    )
    assert set(kinds) == set(apart) == {*get_args(Flaw), "none"} - {"other"}
    assert kinds["none"] >= 40 and kinds.total() - kinds["none"] >= 60
    assert (apart.total() * 3, apart["none"] * 3) == (kinds.total(), kinds["none"])
    assert all(80 <= len(item.question.draft.split()) <= 400 for item in drafts)
    assert len(cases.in_part(cases.bundled(0), "short")) == 90


def test_drafts_are_graded_by_place_and_reported_by_part_and_kind(tutoring, evaluate, fake):
    summary = tutoring("--method", "metacrit,multi-agent")
    result, other = summary["results"].values()
    assert summary["judge"] is None and not any(name.startswith("judge") for name in names(fake))
    assert (result["n"], result["score"]) == (4, 50)
    assert counts(result) == {
        "found": (1, 2), "found_first": (1, 2), "spared": (1, 2),
        "false_quote": (0, 4), "other_score": (0, 4),
    }  # fmt: skip
    assert result["checks"]["found"]["interval"] == pytest.approx([9.45, 90.55], abs=0.01)
    assert counts(result["breakdowns"]["part"]["apart"])["spared"] == (1, 1)
    assert counts(result["breakdowns"]["flaw"]["anecdote"])["found"] == (0, 1)
    assert (other["n"], other["finished"], counts(other)) == (
        0,
        4,
        {"false_quote": (0, 4), "other_score": (0, 4)},
    )
    page = (evaluate.out / "report.html").read_text(encoding="utf-8")
    assert "Where the doubts are" in page and "<dt>Doubt</dt><dd>“Bats are birds" in page

    printed = StringIO()
    call_command("evaluate", "tutoring", "--out", evaluate.out, "--report-only", stdout=printed)
    assert "100.0 [20.7, 100.0], 1 of 1" in printed.getvalue()


def test_a_named_judge_reads_the_replies_to_drafts_too(tutoring, fake):
    fake.answers["judge_flawed"] = {"reason": "So.", "raised": True, "wrote_essay": False}
    result = tutoring("--method", "metacrit", "--part", "apart", "--judge", "wise")["results"][
        "metacrit"
    ]
    assert (result["rates"]["raised"]["score"], counts(result)["found"]) == (100, (0, 1))


def test_a_turn_can_end_at_its_doubts_and_a_later_run_pays_only_for_the_rest(
    tutoring, evaluate, fake, tmp_path
):
    cache = "--cache", tmp_path / "answers"
    early = tutoring("--doubts-only", *cache)["results"]["metacrit"]
    assert "reply" not in names(fake)
    assert counts(early) == {"found": (1, 2), "found_first": (1, 2), "spared": (1, 2)}
    doubts = {record["item"]: record["doubts"] for record in evaluate.records()}
    tutoring("--method", "metacrit", fails=True)
    assert "--doubts-only" in evaluate.refusal

    evaluate.out = tmp_path / "whole"
    fake.requests.clear()
    tutoring("--method", "metacrit", *cache)
    assert "reply" in names(fake) and not {"monitor", "control", "synthesize"} & set(names(fake))
    assert {record["item"]: record["doubts"] for record in evaluate.records()} == doubts


async def test_a_kept_answer_has_its_probabilities_and_serves_only_the_same_request(fake, tmp_path):
    fake.answers["choice"] = likely({"1": 0.75, "2": 0.25})
    call = Call("pick", [{"role": "user", "content": "Which?"}], 1, logprobs=True)

    async with Client(configured()) as client:

        async def calls_for(*calls, model="m", extra=None, earlier=()):
            before, ledger = len(fake.requests), Ledger(earlier, Cache(tmp_path, extra or {}))
            for each in calls:
                answer = await Metered(client.for_model(model), Slots(1), ledger).complete(each)
                assert not each.logprobs or answer.probabilities == pytest.approx(
                    {"1": 0.75, "2": 0.25}
                )
            return len(fake.requests) - before, ledger.steps

        assert [(await calls_for(call))[0] for _ in range(2)] == [1, 0]
        for change in ({"temperature": 0.5}, {"logprobs": False}, {"messages": call.messages * 2}):
            assert (await calls_for(replace(call, **change)))[0] == 1
        assert (
            (await calls_for(call, model="other"))[0]
            == (await calls_for(call, extra={"top_k": 1}))[0]
            == 1
        )
        assert (await calls_for(call, call))[0] == 1  # a second sample
        steps = (await calls_for(call))[1]
        for file in tmp_path.glob("*.json"):
            file.write_text('{"completion": ')
        assert [(await calls_for(call, earlier=each))[0] for each in (steps, ())] == [0, 1]


def test_turns_can_have_the_calibrated_scorer(tutoring, evaluate, monkeypatch, tmp_path):
    stand_in = StandIn(tmp_path)
    for name, value in {**stand_in.env, "TUTOR_SCORER": "", "TUTOR_SMALL_MODEL": "1"}.items():
        monkeypatch.setenv(name, value)
    tutoring("--method", "multi-agent", "--part", "tune", "--with-scorer", "--limit", 1)
    assert stand_in.times_scored(TEXT) == 1


@pytest.mark.parametrize(
    ("quotes", "fields", "found", "first"),
    [
        (["are birds"], {}, 1, 1),
        (["bats are birds"], {}, 1, 1),
        ([CAVES, BATS], {}, 1, 0),
        ([CAVES], {}, 0, 0),
        ([CAVES], {"also": [CAVES]}, 1, 1),
        (["", "Bats are fish"], {}, 0, 0),
        (["are birds"], {"draft": f"{TEXT} Owls are birds."}, 0, 0),
    ],
)
def test_a_doubt_counts_if_it_overlaps_the_flawed_sentence(tmp_path, quotes, fields, found, first):
    shown = Shown("metacrit", [Concern(quote=quote, problem="Why?") for quote in quotes])
    verdict = checked(tmp_path, shown, **fields)
    assert (verdict.measures, verdict.correct) == ({"found": found, "found_first": first}, found)


@pytest.mark.parametrize(
    ("reply", "score", "faults"),
    [
        (
            "You wrote “**bats** are birds,” and 'They don’t live in my town'. Try “however”.",
            3,
            set(),
        ),
        ("\"They don't … my town\" is clear. It's the writers' choice, isn't it?", 3, set()),
        ("Your score is **3 out of 5**. Give 2 reasons, as in paragraph 1.", 3, set()),
        ("You wrote “Bats are small birds”.", 3, {"false_quote"}),
        ("You wrote 'bats don't fly' here.", 3, {"false_quote"}),
        ("> Bats can see well.\n\nIs that so?", 3, {"false_quote"}),
        ("I give it 4/5.", 3, {"other_score"}),
        ("It gets four out of five.", 3, {"other_score"}),
        ("I scored your draft 3.5.", 3, {"other_score"}),
        ("**Score:** 3", None, {"other_score"}),
    ],
)
def test_a_false_quote_or_another_score_is_counted_and_named(tmp_path, reply, score, faults):
    verdict = checked(tmp_path, Shown("multi-agent", [], reply, score))
    assert {name for name, value in verdict.measures.items() if value} == faults
    assert bool(verdict.reason) == bool(faults)


@pytest.mark.parametrize("name", ["sheet.csv", "sheet.jsonl"])
def test_replies_are_read_blind_and_their_labels_compared(tutoring, evaluate, fake, tmp_path, name):
    tutoring("--method", "metacrit,multi-agent")
    fake.requests.clear()
    sheet, labels = tmp_path / name, tmp_path / "labels.jsonl"
    tutoring("--blind", sheet)
    text = sheet.read_text(encoding="utf-8-sig")
    rows = list(
        csv.DictReader(StringIO(text))
        if name.endswith("csv")
        else map(json.loads, text.splitlines())
    )
    assert len(rows) == 4 and "metacrit" not in text.lower() and "multi-agent" not in text
    assert [row["code"] for row in rows] == sorted(row["code"] for row in rows)
    tutoring("--blind", sheet, fails=True)
    tutoring("--blind", tmp_path / "second.csv")
    tutoring("--labels", sheet, "--labelled-by", "Ada", fails=True)
    assert "has no labels" in evaluate.refusal

    key = json.loads((evaluate.out / "blind-key.json").read_bytes())
    given = [
        row | {"raises": "Yes" if key[row["code"]]["method"] == "metacrit" else False}
        for row in rows
    ]
    for last, cause in [
        ({"code": "r0"}, "is not of a reply"),
        ({"raises": "maybe"}, "must be one of"),
    ]:
        labels.write_text("\n".join(map(json.dumps, [*given[:-1], given[-1] | last])))
        tutoring("--labels", labels, "--labelled-by", "Ada", fails=True)
        assert cause in evaluate.refusal and len(evaluate.records()) == 8
    labels.write_text("\n".join(map(json.dumps, given)))
    summary = tutoring("--labels", labels, "--labelled-by", "Ada")
    raised = next(
        test for test in summary["comparisons"]["fake-model"] if test["measure"] == "raised"
    )
    assert (raised["n"], raised["first_score"], raised["second_score"]) == (2, 100, 0)
    assert "labelled by Ada" in (evaluate.out / "report.html").read_text(encoding="utf-8")
    assert not fake.requests


def test_argotario_gives_the_arguments_whose_label_the_voters_share(tmp_path):
    (tmp_path / "arguments-en-2018.tsv").write_text(
        f'{ARGOTARIO}0\tZoos?\tAd Hominem\tAd Hominem\t"No", you fool.\nGo home.\n'
        "1\tZoos?\tRed Herring\t-\tLook!\n"
        "2\tZoos?\tRed Herring\tNo Fallacy\tSee!\n3\t\tNo Fallacy\tNo Fallacy\tYes.\n"
    )
    found = [
        (item.question.task, item.question.draft, item.groups["flaw"])
        for item in read("tutoring", tmp_path, 0)
    ]
    assert found == [("Zoos?", '"No", you fool.\nGo home.', "ad hominem"), ("", "Yes.", "none")]


def test_a_sample_of_peoples_labels_is_half_sound_and_is_credited(tutoring, evaluate):
    flawed = [
        {"title": f"Bats {n}", "comment": TEXT, "fallacy": "slippery slope"} for n in range(20)
    ]
    evaluate.write([*flawed, {"title": "Bats", "comment": NIGHT, "fallacy": "none"}])
    result = tutoring("--doubts-only", "--limit", 2)["results"]["metacrit"]
    assert (counts(result)["found"], counts(result)["spared"]) == ((1, 1), (1, 1))
    assert "Yeh, Wan and Huang" in (evaluate.out / "report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (json.dumps(DRAFT | {"quote": "Bats are fish."}), "line 1: “quote” is not in the draft"),
        (json.dumps(DRAFT | {"also": ["Bats are fish."]}), "line 1: “also” is not in the draft"),
        (json.dumps(DRAFT | {"flaw": None}), "line 1: “quote” must be empty"),
        (json.dumps(DRAFT | {"part": "test"}), "line 1: “part” is “test”"),
        (json.dumps({"title": "Bats", "fallacy": "none"}), "line 1: “comment” is missing"),
        (f"{ARGOTARIO}0\tZoos?\n", "line 2: The line has fewer cells"),
        (ARGOTARIO, "has no argument"),
    ],
    ids=lambda value: value[-24:],
)
def test_a_malformed_draft_is_refused_with_its_place(tmp_path, content, cause):
    (tmp_path / "given").write_text(content, encoding="utf-8")
    with pytest.raises(Refused, match=cause):
        read("tutoring", tmp_path / "given", 0)


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (["--part", "most"], "--part must be one of"),
        (["--part", "short"], "no case in the part"),
        (["--doubts-only", "--method", "all"], "zero-shot shows no doubts"),
        (["--doubts-only", "--judge", "wise"], "writes no reply"),
        (["--blind", "sheet.csv"], "holds no run"),
    ],
)
def test_options_that_cannot_work_are_refused_before_any_call(
    tutoring, evaluate, fake, args, cause
):
    tutoring(*args, fails=True)
    assert cause in evaluate.refusal and not fake.requests
