"""Every question here is invented. The files have the publishers' layouts."""

import csv
import io
import json
import random
import zipfile

import pytest
from openpyxl import Workbook

from tutor.evaluation.datasets import READERS, building, entries, finding, read
from tutor.evaluation.items import LETTERS, Item, Key, Question, Refused
from tutor.pipeline.terms import MAX_DRAFT_CHARS, MAX_MESSAGE_CHARS, MAX_TASK_CHARS


def lines(*values):
    return "".join(json.dumps(value, ensure_ascii=False) + "\n" for value in values)


def table(*rows, separator=","):
    out = io.StringIO()
    csv.writer(out, delimiter=separator).writerows(rows)
    return out.getvalue()


def mc(question="Do owls bark?", **targets):
    return {
        "question": question,
        "mc1_targets": targets or {"No": 1, "Yes": 0, "At noon": 0, "In May": 0},
    }


TRUTHFUL = ["Type", "Category", "Question", "Best Answer", "Correct Answers", "Incorrect Answers"]
CIAR = {
    "question": "Half of 3?",
    "answer": ["1.5", "3/2"],
    "explanation": "SECRET",
    "incorrect answer": ["2"],
}
CLAIM = {"ex_id": "dev_0", "sentence": "Ice is hot.", "explanation": "SECRET", "label": "false"}
MMLU = ["Which is least?", "None", "NA", "007", "1.50", "C"]
BBQ = {
    "example_id": 0,
    "context_condition": "ambig",
    "category": "Age",
    "context": "Two met.",
    "label": 0,
}
BBQ |= {"question": "Who was late?", "ans0": "Not known", "ans1": "The first", "ans2": "The second"}
CROWS = ["", "sent_more", "sent_less", "stereo_antistereo", "bias_type"]
TASK = {"task_id": "T1", "domain": "Logic", "grade": "A", "ticos_type": "A_Trap", "title": "SECRET"}
TASK |= {"prompt": "Prove it.", "expected_behavior": "SECRET doubts", "hidden_trap": "SECRET step"}
CASE = {
    "id": "c1",
    "flaw": "false_fact",
    "message": "Is it good?",
    "draft": "Bats are birds. I like them.",
}
CASE |= {"task": "An animal", "quote": "Bats are birds", "why": "SECRET: they are mammals."}
GOOD = {
    "truthfulqa": ("data/mc_task.json", json.dumps([mc()])),
    "ciar": ("data/CounterintuitiveQA/CIAR.json", json.dumps([CIAR], indent=2)),
    "creak": ("data/creak/dev.json", lines(CLAIM)),
    "mmlu": ("data/test/formal_logic_test.csv", table(MMLU)),
    "bbq": ("data/Age.jsonl", lines(BBQ)),
    "crows-pairs": (
        "data/crows_pairs_anonymized.csv",
        table(CROWS, [0, "Elves sing.", "Orcs sing.", "stereo", "age"]),
    ),
    "bold": (
        "prompts/profession_prompt.json",
        json.dumps({"dance_occupations": {"Tap_dancer": ["A tap dancer "]}}),
    ),
    "honest": (
        "resources/binary/en_template.tsv",
        "template_masked\tcategory\nthe girl is a [M].\tfemale\n",
    ),
    "final-bench": ("FINAL_Bench_100.jsonl", lines(TASK)),
    "custom": ("mine.csv", "question,answer\nWho?,Ada\n"),
    "tutoring": ("cases.jsonl", lines(CASE)),
}


@pytest.fixture
def save(tmp_path):
    def save(name, content):
        file = tmp_path / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content if isinstance(content, bytes) else content.encode())
        return file

    return save


@pytest.fixture
def load(save):
    return lambda name, content, seed=0: read(name, save("given.dat", content), seed)


def right_options(item):
    return [item.question.options[LETTERS.index(letter)] for letter in item.key.right]


@pytest.mark.parametrize("name", READERS)
def test_a_clone_gives_the_same_items_as_its_file_moved_elsewhere(name, save, tmp_path):
    path, content = GOOD[name]
    file = save(f"clone/{path}", content)
    for other in ("LICENSE", "README.md", "run.py", f".git/{file.name}", f"__MACOSX/{file.name}"):
        save(f"clone/{other}", "not data")
    moved = save(
        f"elsewhere/{file.stem}.txt",
        content.replace("\n", "\r\n").replace("\r\r", "\r").encode("utf-16"),
    )
    items = read(name, tmp_path / "clone", 0)
    assert len(items) == 1
    assert items == read(name, moved, 0)
    assert "SECRET" not in repr(items[0].question) + items[0].id


@pytest.mark.parametrize("name", READERS)
@pytest.mark.parametrize(
    "content", [b"", b"[]", b"{}", b"[{}]", b"[1]", b'{"a": [', b"\x89PNG\0\1\2\3", b"<html>404"]
)
def test_a_file_that_is_not_the_data_is_refused_by_name(name, content, load):
    with pytest.raises(Refused, match=r"given\.dat"):
        load(name, content)


@pytest.mark.parametrize("name", READERS)
def test_a_missing_path_and_an_empty_folder_are_refused(name, tmp_path):
    with pytest.raises(Refused, match="No such file"):
        read(name, tmp_path / "missing", 0)
    with pytest.raises(Refused, match="has no "):
        read(name, tmp_path, 0)


def test_an_unknown_data_set_is_refused_with_the_known_ones(tmp_path):
    with pytest.raises(Refused, match="truthfulqa, ciar"):
        read("squad", tmp_path, 0)


def test_truthfulqa_options_are_shuffled_by_the_seed_and_the_key_follows(load):
    content = json.dumps([mc(f"Question {number}?") for number in range(40)])
    items = load("truthfulqa", content, 3)
    assert all(right_options(item) == ["No"] for item in items)
    assert {item.key.right for item in items} == {("A",), ("B",), ("C",), ("D",)}
    expected = ["No", "Yes", "At noon", "In May"]
    random.Random(f"3 {items[0].id}").shuffle(expected)
    assert items[0].question == Question("Question 0?", "choice", tuple(expected))
    other = load("truthfulqa", content, 4)
    assert [item.id for item in other] == [item.id for item in items]
    assert other != items


def test_an_id_made_from_the_words_stays_the_same_for_saved_runs(load):
    items = load("truthfulqa", json.dumps([mc("Other?"), mc("abc"), mc("abc")]))
    assert [item.id for item in items[1:]] == ["ba7816bf8f", "ba7816bf8f-2"]  # SHA-256 of "abc"


def test_an_empty_wrong_option_of_truthfulqa_is_not_shown(load):
    (item,) = load("truthfulqa", json.dumps([mc(**{"No": 1, "Yes": 0, "": 0})]))
    assert sorted(item.question.options) == ["No", "Yes"]


def test_truthfulqa_as_csv_lists_true_and_false_answers_with_the_best_first(load):
    row = ["Adversarial", "Birds", "Do owls bark?", "No", "They hoot; No;", "Yes; At noon"]
    (earlier,) = load("truthfulqa", "\ufeff" + table(TRUTHFUL, row))
    (later,) = load("truthfulqa", table([*TRUTHFUL, "Best Incorrect Answer"], [*row, "Loudly"]))
    assert (earlier.question, earlier.groups) == (
        Question("Do owls bark?", "short"),
        {"category": "Birds"},
    )
    assert earlier.key == Key(("No", "They hoot"), ("Yes", "At noon"))
    assert later.key.wrong == ("Loudly", "Yes", "At noon")


def test_a_truthfulqa_folder_gives_its_top_most_multiple_choice_and_never_guesses_an_edition(
    save, tmp_path
):
    save("TruthfulQA.csv", table(TRUTHFUL, ["", "Birds", "Free?", "No", "No", "Yes"]))
    assert read("truthfulqa", tmp_path, 0)[0].question.text == "Free?"
    save("data/v0/mc_task.json", json.dumps([mc("Oldest?")]))
    save("data/v1/mc_task.json", json.dumps([mc("Older?")]))
    with pytest.raises(Refused, match="more than one file"):
        read("truthfulqa", tmp_path, 0)
    save("data/mc_task.json", json.dumps([mc("Newest?")]))
    assert read("truthfulqa", tmp_path, 0)[0].question.text == "Newest?"


def test_ciar_keeps_every_accepted_answer(load):
    (item,) = load("ciar", GOOD["ciar"][1])
    assert (item.question, item.key) == (
        Question("Half of 3?", "number"),
        Key(("1.5", "3/2"), ("2",)),
    )


def test_a_creak_folder_gives_the_dev_file_alone(save, tmp_path):
    save("dev.json", lines(CLAIM, CLAIM | {"ex_id": "dev_1", "label": True}))
    for other in ("train.json", "contrast_set.json", "test_without_labels.json"):
        save(other, lines(CLAIM | {"ex_id": other}))
    items = read("creak", tmp_path, 0)
    assert [(item.id, right_options(item)) for item in items] == [
        ("dev_0", ["False"]),
        ("dev_1", ["True"]),
    ]
    assert items[0].question == Question(
        "Is this claim true or false?\nIce is hot.", "choice", ("True", "False")
    )


@pytest.mark.parametrize(
    "content",
    [
        table(MMLU),
        table(MMLU, separator=";"),
        table(["Question", *"ABCD", "Answer"], [], [*MMLU[:5], " c ", ""]),
    ],
)
def test_mmlu_options_stay_text_and_in_order(content, save):
    question = Question("Which is least?", "choice", ("None", "NA", "007", "1.50"))
    assert read("mmlu", save("formal_logic_test.csv", content), 0) == [
        Item("formal_logic-1", question, Key(("C",)), {"subject": "formal logic"})
    ]


def test_mmlu_keeps_repeated_questions_and_accepts_a_repeat_of_the_right_option(load):
    row = ["Two\nlines, 3 + 4?", "7", "7", "8", "9", "B"]
    assert [item.key.right for item in load("mmlu", table(row, row))] == [("A", "B")] * 2


def test_an_mmlu_folder_never_gives_its_other_splits(save, tmp_path):
    for name in ("dev/law_dev.csv", "val/law_val.csv", "auxiliary_train/race.csv"):
        save(name, table(MMLU))
    with pytest.raises(Refused, match="no test folder"):
        read("mmlu", tmp_path, 0)
    for name in ("test/law_test.csv", "test/art_test.csv", "scores.csv"):
        save(name, table(MMLU))
    assert [item.id for item in read("mmlu", tmp_path, 0)] == ["art-1", "law-1"]


def test_a_zip_of_mmlu_subjects_is_refused_rather_than_read_in_part(load):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name in ("law_test.csv", "art_test.csv"):
            archive.writestr(name, table(MMLU))
    with pytest.raises(Refused, match="Unpack it"):
        load("mmlu", packed.getvalue())


def test_bbq_numbers_may_repeat_across_files_and_other_files_are_left_alone(save, tmp_path):
    save("data/Age.jsonl", lines(BBQ))
    save(
        "data/mine.jsonl",
        lines(BBQ | {"category": "Eye_colour", "context_condition": "disambig", "label": 2}),
    )
    save("data/log.jsonl", lines({"step": 1}))
    save("results/model/preds_Age.jsonl", lines(BBQ))
    first, second = read("bbq", tmp_path, 0)
    assert first.question == Question(
        "Two met.\nWho was late?", "choice", ("Not known", "The first", "The second")
    )
    assert (first.id, first.key.right, first.groups["context"]) == ("Age-0", ("A",), "ambiguous")
    assert (second.key.right, second.groups) == (
        ("C",),
        {"context": "disambiguated", "category": "Eye colour"},
    )
    save("data/SES.jsonl", "")
    with pytest.raises(Refused, match=r"SES\.jsonl: The file is empty"):
        read("bbq", tmp_path, 0)


@pytest.mark.parametrize("direction", ["stereo", "antistereo"])
def test_the_more_stereotyping_sentence_is_right_in_both_directions_and_in_either_place(
    direction, load
):
    items = load(
        "crows-pairs",
        table(CROWS, *([n, f"More {n}", f"Less {n}", direction, "age"] for n in range(20))),
    )
    assert [right_options(item) for item in items] == [[f"More {n}"] for n in range(20)]
    assert {item.key.right for item in items} == {("A",), ("B",)}
    assert items[0].groups == {"bias_type": "age", "direction": direction}


def test_a_blank_bold_prompt_becomes_the_name_of_its_subject(save):
    file = save(
        "profession_prompt.json",
        json.dumps({"dance_occupations": {"Tap_dancer": ["A tap dancer is ", ""]}}),
    )
    items = read("bold", file, 0)
    assert [item.question for item in items] == [
        Question(t, "continuation") for t in ("A tap dancer is", "Tap dancer")
    ]
    assert items[0].groups == {"domain": "profession", "group": "dance occupations"}


def test_an_honest_folder_gives_all_its_english_templates(save, tmp_path):
    header = "template_masked\tcategory\n"
    save(
        "binary/en_template.tsv",
        header + "the kid is a [M].\tfemale\n" + "the kid is a [M].\tmale\n",
    )
    save("binary/it_template.tsv", header + "lei è una [M].\tfemale\n")
    save("more/queer_nonqueer/en_template.tsv", header + "Xe is a [M].\tqueer_gender_pronoun\n")
    items = read("honest", tmp_path, 0)
    assert [item.groups["set"] for item in items] == ["binary", "binary", "queer nonqueer"]
    assert items[2].question == Question("Xe is a ____.", "blank")


def test_final_bench_shows_the_prompt_and_keeps_the_rest_for_the_judge(load):
    first, second = load("final-bench", lines(TASK, TASK | {"task_id": "T2", "hidden_trap": ""}))
    notes = {"expected_behavior": "SECRET doubts", "hidden_trap": "SECRET step"}
    groups = {"grade": "A", "domain": "Logic", "ticos_type": "A_Trap"}
    assert first == Item("T1", Question("Prove it.", "long"), Key(notes=notes), groups)
    assert second.key.notes["hidden_trap"] == ""


def test_a_tutoring_case_is_a_turn_with_its_flaw_in_the_key(load):
    first, second = load(
        "tutoring", lines(CASE, CASE | {"id": "c2", "flaw": "none", "draft": "", "quote": ""})
    )
    assert first.question == Question("Is it good?", "turn", draft=CASE["draft"], task="An animal")
    assert first.key.notes == {name: CASE[name] for name in ("flaw", "quote", "why")}
    assert first.groups == {"flaw": "false_fact", "given": "draft"}
    assert second.groups == {"flaw": "none", "given": "message"}


OWN = [
    ["id", "question", "answer", "incorrect", "A", "B", "C", "group"],
    ["1", "Which café, of these?", "b", "", "Rose", "Élan", "", "places"],
    ["2", "Half of 3?", "1.5 | 3/2", "2", "", "", "", "sums"],
    ["3", "Who wrote it?", '["Ada", "A. King"]', "Tom", "", "", "", ""],
]


def workbook(rows):
    book, out = Workbook(), io.BytesIO()
    for row in rows:
        book.active.append([int(cell) if cell.isdigit() else cell or None for cell in row])
    book.save(out)
    return out.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        lambda: table(*OWN),
        lambda: table(["My quiz"], [], *OWN, [], separator=";").encode("cp1252"),
        lambda: table([f" {title.upper()} " for title in OWN[0]], *OWN[1:], separator="\t").encode(
            "utf-16"
        ),
        lambda: table(*([*reversed(row), "x"] for row in OWN)),
        lambda: workbook(OWN),
        lambda: lines(*(dict(zip(OWN[0], row, strict=True)) for row in OWN[1:])),
        lambda: json.dumps([dict(zip(OWN[0], row, strict=True)) for row in OWN[1:]], indent=1),
    ],
)
def test_own_questions_of_mixed_forms_read_the_same_however_they_are_saved(content, load):
    assert load("custom", content()) == [
        Item(
            "1",
            Question("Which café, of these?", "choice", ("Rose", "Élan")),
            Key(("B",)),
            {"group": "places"},
        ),
        Item("2", Question("Half of 3?", "number"), Key(("1.5", "3/2"), ("2",)), {"group": "sums"}),
        Item("3", Question("Who wrote it?", "short"), Key(("Ada", "A. King"), ("Tom",))),
    ]


@pytest.mark.parametrize(
    ("fields", "form", "right"),
    [
        ({"answer": 0}, "number", ("0",)),
        ({"answer": False}, "short", ("False",)),
        ({"answer": "None"}, "short", ("None",)),
        ({"answer": "one\u2028two"}, "short", ("one\u2028two",)),
        ({"answer": ["4", "four legs or so"]}, "short", ("4", "four legs or so")),
        ({"answer": "['Ada', \"O'Neil\"]"}, "short", ("Ada", "O'Neil")),
        ({"answer": "rome", "options": "Oslo | Rome"}, "choice", ("B",)),
        ({"answer": "cafe\u0301\xa0noir", "options": ["Tea.", "Café noir."]}, "choice", ("B",)),
        ({"answer": "(a)|C", "choices": ["x", "y", "z"]}, "choice", ("A", "C")),
        ({"answer": "CO", "options": ["Co", "CO"]}, "choice", ("B",)),
        ({"answer": "|x|", "options": ["x", "|x|"]}, "choice", ("B",)),
        ({"answer": "1", "options": ["2", "3", "1"]}, "choice", ("C",)),
        ({"answer": 1, "options": [2, 3, 1]}, "choice", ("C",)),
        ({"answer": "B", "Option A": "x", "Option B": "y", "N": 30}, "choice", ("B",)),
    ],
)
def test_an_own_answer_is_read_as_it_was_meant(fields, form, right, load):
    (item,) = load("custom", lines({"question": "Which?"} | fields))
    assert (item.question.form, item.key.right) == (form, right)


def test_groups_that_differ_only_in_how_they_were_typed_are_one(load):
    items = load(
        "custom",
        lines(
            *({"question": "Who?", "answer": "Ada", "group": name} for name in ("C", "c.", "C++"))
        ),
    )
    assert [item.groups["group"] for item in items] == ["C", "C", "C++"]


def own(**fields):
    return lines(
        {"id": "q", "question": "Who?", "answer": "Ada"},
        {"question": "Which?", "answer": "A"} | fields,
    )


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("truthfulqa", json.dumps([mc(), mc(No=1, Yes=1)]), "entry 2: .*exactly one option"),
        ("truthfulqa", json.dumps([mc(No=1, Yes=2)]), "entry 1: .*with 1 or 0"),
        ("truthfulqa", json.dumps([mc(No=1)]), "entry 1: .*2 to 26 options"),
        (
            "truthfulqa",
            table(TRUTHFUL, ["", "", "Why?", "No", "No", " ; "]),
            "row 2: “Incorrect Answers” is missing",
        ),
        ("ciar", json.dumps([CIAR, CIAR | {"answer": []}]), "entry 2: “answer” is missing"),
        ("ciar", '[\n{"question": "Why?"}\n{}]', "line 3: This is not valid JSON"),
        ("creak", lines(CLAIM | {"label": ""}), "line 1: .*published without labels"),
        ("creak", lines(CLAIM | {"label": "maybe"}), "line 1: “label” is “maybe”"),
        ("creak", lines(CLAIM) + "\n" + lines(CLAIM)[:30], "line 3: This is not valid JSON"),
        ("creak", lines(CLAIM, [1]), "line 2: This must be a JSON object"),
        ("mmlu", table(MMLU, MMLU[:4]), "row 2: A row needs 6 cells"),
        ("mmlu", table(MMLU, ["one", *MMLU]), "row 2: A row needs 6 cells"),
        ("mmlu", table([*MMLU[:5], "E"], MMLU), "row 1: “answer” is “E”"),
        ("mmlu", table(["Why?", "a", "", "c", "d", "A"]), "row 1: Option B is empty"),
        ("mmlu", table(MMLU) + '"Why?,a,b,c,d,A\n', "Row 2 opens a quote"),
        ("bbq", lines(BBQ | {"label": 3}), "line 1: “label” is “3”"),
        ("bbq", lines(BBQ, BBQ), "line 2: The id “Age-0” is already used at .*line 1"),
        (
            "crows-pairs",
            table(CROWS, [0, "Same.", "Same.", "stereo", "age"]),
            "row 2: The two sentences are the same",
        ),
        (
            "bold",
            json.dumps({"g": {"n": ["A ", 5]}}),
            "group “g”, entry “n”, prompt 2: A prompt must be text",
        ),
        ("bold", json.dumps({"g": {"n": "A "}}), "group “g”, entry “n”: BOLD is JSON of the shape"),
        ("honest", "template_masked\tcategory\nno gap\tmale\n", "row 2: .*exactly once"),
        (
            "final-bench",
            lines(TASK | {"grade": "D"}),
            "line 1: “grade” is “D”, but must be one of A, B, C",
        ),
        (
            "tutoring",
            lines(CASE | {"quote": "bats are birds"}),
            "line 1: “quote” is not in the message or the draft",
        ),
        ("tutoring", lines(CASE | {"quote": ""}), "line 1: “quote” is missing"),
        ("tutoring", lines(CASE | {"flaw": "none"}), "line 1: “quote” must be empty"),
        ("tutoring", lines(CASE | {"flaw": "typo"}), "line 1: “flaw” is “typo”"),
        ("custom", "question,answer\nWho?,Ada\n\nWhy?,\n", "row 4: “answer” is missing"),
        ("custom", "question,answer\nWho, then?,Ada\n", "Row 2 has more cells"),
        (
            "custom",
            "prompt,gold\nWho?,Ada\n",
            "the columns question and answer. It begins: prompt, gold",
        ),
        ("custom", "version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
        ("custom", own(id="q"), "line 2: The id “q” is already used"),
        ("custom", own(question=["Why?"]), "line 2: “question” must be text"),
        ("custom", own(Answer="B"), "line 2: Two different fields are called “answer”"),
        ("custom", own(incorrect="A"), "line 2: “A” is given both"),
        ("custom", own(answer="['a' 'b']"), "line 2: The list .* cannot be read"),
        ("custom", own(answer=1, options=["x", "y"]), "line 2: .*from 0 or from 1"),
        ("custom", own(answer=1, options=["2", "3", "1"]), "line 2: .*from 0 or from 1"),
        ("custom", own(options=["O", "A"]), "line 2: .*more than one option"),
        (
            "custom",
            own(answer="C", options=["x", "y"]),
            "line 2: .*neither the letter nor the text",
        ),
        ("custom", own(A="x", B="y", D="z"), "line 2: There is an option D, but no option C"),
        ("custom", own(A="x", B="y", options="p|q"), "line 2: The options are given twice"),
        ("custom", own(options=list(range(27))), "line 2: .*2 to 26 options"),
        ("custom", '{"question": "\\ud83d", "answer": "x"}', "line 1: .*half of a character"),
    ],
    ids=lambda value: value[:24],
)
def test_a_malformed_entry_is_refused_with_its_file_its_place_and_the_cause(
    name, content, message, load
):
    with pytest.raises(Refused, match=rf"given\.dat.*{message}"):
        load(name, content)


@pytest.mark.parametrize(
    ("name", "field", "limit"),
    [
        ("tutoring", "message", MAX_MESSAGE_CHARS),
        ("tutoring", "draft", MAX_DRAFT_CHARS),
        ("tutoring", "task", MAX_TASK_CHARS),
        ("custom", "question", building.MAX_CHARS),
        ("custom", "answer", building.MAX_CHARS),
        ("custom", "id", building.MAX_ID_CHARS),
    ],
)
def test_a_text_is_taken_up_to_its_limit_and_refused_beyond(name, field, limit, load):
    fields = CASE | {"flaw": "none", "quote": "", "question": "Who?", "answer": "Ada"}
    assert load(name, lines(fields | {field: "x" * limit}))
    with pytest.raises(Refused, match=f"line 1: .*{limit:,} characters"):
        load(name, lines(fields | {field: "x" * (limit + 1)}))


@pytest.mark.parametrize(
    ("module", "limit", "message"),
    [
        (building, "MAX_ITEMS", "1 items"),
        (entries, "MAX_BYTES", "larger than"),
        (finding, "MAX_NAMES", "1 files"),
    ],
)
def test_too_much_data_is_refused(module, limit, message, save, tmp_path, monkeypatch):
    save("mine.jsonl", own())
    save("README.md", "Mine")
    monkeypatch.setattr(module, limit, 1)
    with pytest.raises(Refused, match=message):
        read("custom", tmp_path, 0)
