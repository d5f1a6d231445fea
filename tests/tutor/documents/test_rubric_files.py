"""Rubrics as teachers really keep them give the clean table, or a message with its row."""

import random

import pytest

from tests.support.rubric_kit import HEADER, ROWS, as_csv, as_docx, as_xlsx, table_of
from tutor.documents.rubrics import only_rubric, read_rubrics
from tutor.lib.sheets import BadTable

LABELS = ["Excellent", "Good", "Fair", "Weak"]
CLEAN = [(name, list(zip((4, 3, 2, 1), cells, strict=True))) for name, *cells in ROWS]


def read(rows):
    return only_rubric(rows if isinstance(rows, bytes) else as_csv(rows), "Essay")


def content(table):
    return [
        (criterion.name, [(level.score, level.descriptor) for level in criterion.levels])
        for criterion in table.criteria
    ]


def backwards(rows):
    return [[row[0], *row[:0:-1]] for row in rows]


def turned(rows):
    return [list(column) for column in zip(*rows, strict=True)]


@pytest.mark.parametrize("corner", ["Criterion", "", "What we look at"])
@pytest.mark.parametrize(
    ("form", "has_labels"),
    [
        ("{label} ({score})", True),
        ("{score} - {label}", True),
        ("{label} - {score}", True),
        ("{label}\n{score} points", True),
        ("Level {score}: {label}", True),
        ("{label}", True),
        ("{score} pts", False),
        ("Level {score}", False),
        ("{score}", False),
        ("{score},0", False),
    ],
)
def test_headers_read_rightly_in_either_order_and_either_way_round(corner, form, has_labels):
    headings = [form.format(label=label, score=4 - at) for at, label in enumerate(LABELS)]
    rows = [[corner, *headings], *ROWS]
    titled = [["Year 9 essay"], [], ["Class 9", "Term 2"], *rows]
    for variant in (rows, backwards(rows), titled, turned(rows)):
        table = read(variant).table
        assert content(table) == CLEAN
        labels = [level.label for level in table.criteria[0].levels]
        assert labels == (LABELS if has_labels else [""] * 4)


@pytest.mark.parametrize(
    "data",
    [
        as_csv([HEADER, *ROWS], ";"),
        as_csv([HEADER, *ROWS], "\t").decode().encode("utf-16"),
        as_csv([[], ["", *HEADER], [], *(["", *row] for row in ROWS), [""] * 6]),
        as_csv([["Criteria", *LABELS], ["", 4, 3, 2, 1], *ROWS]),
        as_csv([["", 4, 3, 2, 1], ["", *LABELS], *ROWS]),
        as_csv([["", *LABELS], ["Points", 4, 3, 2, 1], *ROWS]),
        as_csv([["Criteria", "Level of work", "", "", ""], ["", 4, 3, 2, 1], *ROWS]),
        as_csv([["Name: ___", "Class 9", "Day 12", "Term 2", "Room 1"], ["", *HEADER[1:]], *ROWS]),
        as_csv([["criterion", "score_4", "score_3", "score_2", "score_1"], *ROWS]),
        as_csv([HEADER, ROWS[0], HEADER, *ROWS[1:]]),
        as_csv([["No.", *HEADER], *([at, *row] for at, row in enumerate(ROWS, 1))]),
        as_csv([[*row[1:], row[0]] for row in (HEADER, *ROWS)]),
        "\n".join(f"| {' | '.join(row)} |" for row in (HEADER, ["---"] * 5, *ROWS)).encode(),
    ],
)
def test_other_layouts_give_the_same_rubric(data):
    assert content(read(data).table) == CLEAN


CANVAS = ["Rubric Name", "Criteria Name", "Criteria Description", "Criteria Enable Range"]
CANVAS += ["Rating Name", "Rating Description", "Rating Points"] * 4
CLASSROOM = [["A warning not to edit the sheet"], ["v1.0-s"]]


def in_canvas(title, name, levels):
    cells = [[LABELS[4 - score], text, score] for score, text in levels]
    return [title, name, "What counts", "false", *(cell for level in cells for cell in level)]


def in_classroom(name, *descriptors):
    return [[name], ["What counts"], ["", 4, 3, 2, 1], ["", *LABELS], ["", *descriptors]]


@pytest.mark.parametrize("save", [as_csv, lambda rows: as_xlsx(Rubric=rows)])
@pytest.mark.parametrize(
    "rows",
    [
        [CANVAS, *(in_canvas("Essay", *criterion) for criterion in CLEAN)],
        [*CLASSROOM, *(row for criterion in ROWS for row in in_classroom(*criterion))],
    ],
)
def test_the_files_of_canvas_and_google_classroom(rows, save):
    table = read(save(rows)).table
    assert (table.name, content(table)) == ("Essay", CLEAN)
    assert table.criteria[2].description == "What counts"
    assert [level.label for level in table.criteria[2].levels] == LABELS


def test_a_row_for_each_level_of_each_criterion():
    rows = [[name, *level] for name, levels in CLEAN for level in levels]
    assert content(read([["Criterion", "Score", "Descriptor"], *rows]).table) == CLEAN
    profile = [
        ["Profile"],
        ["Category", "Level", "Score", "Criteria", "Comments"],
        ["Content", "Good", "30-22", "Full"],
        ["", "Weak", "21-13", "Thin"],
        ["Mechanics", "Good", "5", "Few slips"],
        ["", "Weak", "2", "Many slips"],
        ["Total", "", "35"],
    ]
    reading = read(profile)
    headings = [level.heading for each in reading.table.criteria for level in each.levels]
    assert headings == ["Good (22–30)", "Weak (13–21)", "Good (5)", "Weak (2)"]
    assert (reading.table.name, reading.table.maximum) == ("Profile", 35)
    assert reading.notices[-1].endswith("row 7, column E (“Comments”).")


@pytest.mark.parametrize("scores", [["2½", "2", "1 ½ pts", "½"], ["2,5", "2", "Fair (1½)", ".5"]])
def test_half_points(scores):
    [criterion] = read([["Criterion", *scores], ROWS[0]]).table.criteria
    assert criterion.scores == [2.5, 2, 1.5, 0.5]


def test_one_heading_may_stand_over_many_levels():
    rows = [
        [name, *(f"{score} pts\n{text}" for score, text in levels), 4] for name, levels in CLEAN
    ]
    assert content(read([["Criteria", "Ratings", "", "", "", "Pts"], *rows]).table) == CLEAN


def test_every_row_and_column_that_is_not_used_is_named():
    rows = [
        ["Opinion essay"],
        ["Name:", "", "Date:"],
        [*HEADER, "Score", "Comments"],
        ["Part one"],
        *([*row, "", "Well done"] for row in ROWS),
        ["Total", "11-12", "8-10", "5-7", "3-4", "/12"],
        ["Teacher:", "Ms Ito"],
    ]
    reading = read(rows)
    assert (reading.table.name, content(reading.table)) == ("Opinion essay", CLEAN)
    assert reading.notices == [
        "Rows above the header, which were left out: 2.",
        "Left out, since they hold no criterion or level: row 4 (“Part one”), row 8 (“Total”), "
        "row 9 (“Teacher:”), column F (“Score”), column G (“Comments”).",
    ]


@pytest.mark.parametrize(
    ("weights", "total"),
    [
        (["50%", "30 %", "20%"], "77.5 of 100"),
        (["50", "30", "20"], "77.5 of 100"),
        (["0,5", "0.3", "0.2"], "77.5 of 100"),
        (["2", "1", "1"], "13 of 16"),
        (["x2", "", "×1"], "13 of 16"),
    ],
)
def test_a_column_of_weights(weights, total):
    rows = [[*row, weight] for row, weight in zip(ROWS, weights, strict=True)]
    table = read([[*HEADER, "Weight"], *rows]).table
    levels = {"Content": 4, "Organisation": 1, "Grammar": 4}
    assert (content(table), f"{table.total(levels)} of {table.maximum}") == (CLEAN, total)


@pytest.mark.parametrize(
    "form", ["{} ({}%)", "{} – {} %", "{}\n({} points)", "{} /{}", "{} (weight: {}%)"]
)
def test_a_weight_in_the_name(form):
    weights = [50, 30, 20]
    rows = [[form.format(row[0], each), *row[1:]] for row, each in zip(ROWS, weights, strict=True)]
    for variant in ([HEADER, *rows], turned([HEADER, *rows])):
        table = read(variant).table
        assert (content(table), [each.weight for each in table.criteria]) == (CLEAN, weights)


def test_weights_that_miss_a_hundred_are_pointed_out():
    reading = read([HEADER, *([f"{name} (30%)", *cells] for name, *cells in ROWS)])
    assert "add up to 90%" in reading.notices[-1] and reading.table.maximum == 90


def test_ranges_and_scores_in_the_cells():
    table = read([["", "Good (8–10)", "Fair 7 to 5", "Weak (below 5)"], ROWS[0][:4]]).table
    assert [level.span for level in table.criteria[0].levels] == ["8–10", "5–7", "0–4"]
    rows = [
        ["Criteria", "Strong", "Fair", "Weak"],
        ["Ideas", "Rich (16-20)", "Thin (8-15)", "None (0-7)"],
        ["Spelling", "5 pts\n2 errors at most", "", "0 pts\nMany errors"],
        ["Tone", "Polite", "Plain", "Rude"],
        ["", 10, 6, 2],
    ]
    table = read(rows).table
    assert table.maximum == 35
    assert content(table)[1:] == [
        ("Spelling", [(5, "2 errors at most"), (0, "Many errors")]),
        ("Tone", [(10, "Polite"), (6, "Plain"), (2, "Rude")]),
    ]


def test_levels_under_one_heading_have_their_scores_in_the_cells():
    row = ["Thesis", "5 pts\nClear", "3 pts\nVague", "0 pts\nNone", "5 pts"]
    table = read([["Criteria", "Ratings", "", "", "Pts"], row]).table
    assert content(table) == [("Thesis", [(5, "Clear"), (3, "Vague"), (0, "None")])]


def test_a_descriptor_that_is_a_number_or_a_criterion_that_is_a_headings_word_stays_one():
    rows = [HEADER, ["Errors", "0-1", "2-3", "4-5", "6+"], ["Skills", "all", "most", "some", "few"]]
    assert content(read(rows).table) == [
        (name, list(zip((4, 3, 2, 1), cells, strict=True))) for name, *cells in rows[1:]
    ]


def test_numbered_criteria_are_not_taken_for_levels():
    rows = [[f"{at}. {name}", *cells] for at, (name, *cells) in enumerate(ROWS, 1)]
    assert read([["", *LABELS], *rows]).table.criteria[2].name == "3. Grammar"


def test_a_holistic_table_has_one_criterion():
    table = read([["Score", "Description"], [3, "Very clear"], [2, "Clear"], [1, "Unclear"]]).table
    assert content(table) == [("Overall", [(3, "Very clear"), (2, "Clear"), (1, "Unclear")])]


def test_labels_of_unknown_order_give_both_readings_and_are_never_guessed():
    data = as_csv([["Criterion", "Oak", "Tree", "Sprout", "Seed"], *ROWS])
    first, second = read_rubrics(data, "Essay")
    assert content(first.table) == CLEAN and second.table.criteria[0].levels[0].label == "Seed"
    with pytest.raises(BadTable, match="from “Seed” as 1 to “Oak” as 4; from “Oak” as 1"):
        read(data)


MERGED = [
    ["My rubric", "", "", "", ""],
    ["Criteria", "Levels", "", "", ""],
    ["", *HEADER[1:]],
    ["Content", "A view", "A view", "Thin", "None"],
    ["", "Examples", "", "", "Off topic"],
    ["Grammar", "Right", "", "Errors", "Many errors"],
]
UNMERGED = [
    ("Content", [(4, "A view\nExamples"), (3, "A view"), (2, "Thin"), (1, "None\nOff topic")]),
    ("Grammar", [(4, "Right"), (3, "Right"), (2, "Errors"), (1, "Many errors")]),
]


def test_a_workbook_with_merged_cells_and_other_sheets():
    pupils = [["Name", "Class", "Teacher"], ["Ana Lima", "Seven", "Ms Ito"]]
    merged = ["A1:XFD1", "A2:A3", "B2:E2", "A4:A5", "B6:C6"]
    reading = read(as_xlsx(merged, Rubric=MERGED, Pupils=pupils))
    assert (reading.table.name, content(reading.table)) == ("My rubric", UNMERGED)
    assert reading.notices == ["These hold no rubric, and were left out: Sheet “Pupils”."]


def test_a_word_file_with_merged_cells_and_a_table_that_goes_on():
    merged = [((0, 0), (0, 4)), ((1, 0), (2, 0)), ((1, 1), (1, 4)), ((3, 0), (4, 0))]
    tables = [["Name:", "Date:"]], [HEADER, ROWS[1]], MERGED
    reading = read(as_docx(*tables, merged=[*merged, ((5, 1), (5, 2))]))
    assert content(reading.table) == [CLEAN[1], *UNMERGED]
    assert "left out: Table 1." in reading.notices[1]
    assert "read as one rubric: Table 2, Table 3." in reading.notices[-1]


def test_two_rubrics_in_a_file_are_both_offered():
    data = as_xlsx(Essay=[HEADER, *ROWS], Talk=[HEADER, ROWS[0]], Copy=[HEADER, *ROWS])
    assert [each.source for each in read_rubrics(data, "x")] == ["Sheet “Essay”", "Sheet “Talk”"]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([HEADER, ROWS[0], ["", *ROWS[1][1:]], ROWS[2]], "Row 3 has descriptors but no criterion"),
        ([HEADER, *ROWS, ROWS[0]], "Row 5: “Content” is in row 2 too"),
        ([HEADER, ROWS[0], [*ROWS[1], "more"]], "Row 3 has more cells than the header"),
        ([["Title"], [*HEADER[:2], "Good (4)", *HEADER[3:]], *ROWS], "Row 2: two levels have"),
        ([[*HEADER[:2], "Good", *HEADER[3:]], *ROWS], "Row 1: column C (“Good”) has no score"),
        ([["Criterion", "9-10", "7-8", "2026-06-05", "0-4"], *ROWS], "Row 1: “2026-06-05” is a"),
        ([["", "1 Excellent", "2 Good", "3 Fair", "4 Weak"], *ROWS], "best level has the lowest"),
        ([["Criterion", 2, 1, 0, -1], *ROWS], "Row 1: a score cannot be below 0"),
        ([[*HEADER, "Weight"], [*ROWS[0], "lots"]], "Row 2: “lots” is not a weight"),
        ([[*HEADER, "Weight"], [*ROWS[0], "-2"]], "Row 2: “-2” is not a weight"),
        ([[*HEADER, "Weight"], [*ROWS[0], "60%"], ROWS[1]], "Row 3: “Organisation” has no weight"),
        ([[*HEADER, "Scorer trait"], [*ROWS[0], "ideas"]], "Row 2: The scorer has no trait"),
        ([HEADER, ["Content", "x" * 3001, "b", "c", "d"]], "Row 2: The text “xxx"),
        ([HEADER, *([f"Part {at}", *ROWS[0][1:]] for at in range(41))], "from 1 to 40 criteria"),
        ([CANVAS, in_canvas("A", *CLEAN[0]), in_canvas("B", *CLEAN[1])], "several rubrics: “A”"),
        ([*CLASSROOM, ["Ideas"], ["", *LABELS]], "Row 4: a level of “Ideas” has no score"),
        ([["Area", "Details", "Points"], ["Form", "Title", 2], ["", "Date", 1]], "Row 1: the head"),
        ([HEADER], "Row 1: the header has no criteria"),
        ([["An essay."], ["It goes on."]], "No header with levels"),
        ([], "The file is empty"),
        (b"%PDF-1.7", "cannot be read from this kind of file"),
        (b"PK\x03\x04 broken", "damaged"),
    ],
)
def test_a_bad_rubric_gets_a_message_with_its_row(rows, message):
    with pytest.raises(BadTable) as refusal:
        read(rows)
    assert message in str(refusal.value)


def test_no_table_of_odd_cells_raises_anything_but_a_message():
    chance = random.Random(1)
    cells = [
        "",
        "",
        "",
        "4",
        "0",
        "3-4",
        "50%",
        "x2",
        "Total",
        "Weight",
        "Score",
        "Points",
        "(",
        "Good",
    ]
    cells += [*HEADER, *ROWS[0], "Description", "5 pts", "999999", "Level"]
    for _ in range(400):
        rows = [chance.choices(cells, k=chance.randint(2, 5)) for _ in range(chance.randint(1, 5))]
        try:
            readings = read_rubrics(as_csv(rows), "Essay")
        except BadTable as refusal:
            assert str(refusal).endswith("."), rows
        else:
            assert readings[0].table.maximum > 0, rows


def test_a_name_stays_as_it_is_written():
    names = ['<b>"Ideas"</b> & $rubric {0}', "内容", "=1+1", "Use of 3 sources"]
    table = table_of([HEADER, *([name, *ROWS[0][1:]] for name in names)])
    assert [criterion.name for criterion in table.criteria] == names
