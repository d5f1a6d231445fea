"""Files that LibreOffice and LaTeX write are read right, and they open the files that we write."""

import io
import zipfile
from xml.etree.ElementTree import fromstring

import pytest
from django.core.management import call_command
from pdfminer.high_level import extract_text

from survey.demo.simulating import simulate
from survey.export import archive
from tests.support.document_kit import ESSAY, PARAGRAPHS
from tests.support.marking_kit import as_csv, use_stand_in
from tests.support.office_kit import SPACED, convert, office_text, pdflatex
from tutor.documents import process
from tutor.documents.handout import Handout, Remark, Section
from tutor.documents.reading import read_draft
from tutor.documents.writing import as_docx
from tutor.lib import latex

pytestmark = pytest.mark.sqlite_is_enough

TITLE = "Why our school should start later in the morning"
DOUBLE = 'fo:line-height="200%" fo:text-indent="1.2cm"'


def body(*texts, style="Body"):
    return "".join(f'<text:p text:style-name="{style}">{text}</text:p>' for text in texts)


def in_columns(*texts):
    return f'<text:section text:style-name="Part" text:name="a">{body(*texts)}</text:section>'


def with_notes(note):
    return [
        text.replace("idea,", f"idea,{note}").replace("coffee.", f"coffee.{note}")
        for text in PARAGRAPHS
    ]


def items(*inside):
    return "".join(f"<text:list-item>{each}</text:list-item>" for each in inside)


HEAD = body(TITLE, style="Title")
NOTE = body("See the survey of our class. " * 5, style="Footnote")
NOTED = with_notes(
    f'<text:note text:note-class="footnote"><text:note-body>{NOTE}</text:note-body></text:note>'
)
FORMATS = (
    body('I <text:span text:style-name="Struck">goed</text:span> went with Jiří.', PARAGRAPHS[0])
    + body('We have 20 m<text:span text:style-name="Up">2</text:span> for two things:')
    + '<text:list text:style-name="Steps">'
    + items(body("Sleep.") + f"<text:list>{items(body('Early.'))}</text:list>", body("Learn."))
    + "</text:list>"
)
CELLS = "".join(
    f"<table:table-cell>{body(text)}</table:table-cell>" for text in ("Ali", "", "Rome")
)
TABLE = (
    f'<table:table><table:table-column table:number-columns-repeated="3"/><table:table-row>{CELLS}'
)
JUSTIFIED = f'{SPACED} fo:text-align="justify"'
# Each has its source, its paragraphs and what its notice says.
DOCUMENTS = {
    "plain": (office_text(HEAD + body(*PARAGRAPHS)), [TITLE, ESSAY], ""),
    "header": (office_text(body(*PARAGRAPHS), DOUBLE, height=14, header="Kim"), [ESSAY], "headers"),
    "footnotes": (office_text(body(*NOTED), DOUBLE, height=14), [ESSAY], "footnotes"),
    "numbered": (
        office_text(body(*PARAGRAPHS), f'{SPACED} text:number-lines="true"', numbered=True),
        [ESSAY],
        "",
    ),
    "two columns": (office_text(HEAD + in_columns(*NOTED), columns=2), [TITLE, ESSAY], "footnotes"),
    "three columns": (
        office_text(HEAD + in_columns(*PARAGRAPHS), JUSTIFIED, columns=3),
        [TITLE, ESSAY],
        "",
    ),
    "columns within": (
        office_text(
            body(PARAGRAPHS[0]) + in_columns(*PARAGRAPHS[1:]) + body(PARAGRAPHS[0]),
            JUSTIFIED,
            columns=2,
        ),
        [ESSAY, PARAGRAPHS[0]],
        "",
    ),
    "formats": (
        office_text(FORMATS),
        [
            "I went with Jiří.",
            PARAGRAPHS[0],
            "We have 20 m² for two things:",
            "1. Sleep.",
            "a) Early.",
            "2. Learn.",
        ],
        "crossed out",
    ),
    "drop cap": (
        office_text(body(PARAGRAPHS[1], style="Opening") + body(*PARAGRAPHS[2:])),
        PARAGRAPHS[1:],
        "",
    ),
    "table": (office_text(f"{TABLE}</table:table-row></table:table>"), ["Ali\t\tRome"], ""),
}


@pytest.fixture(autouse=True)
def _no_child(monkeypatch):
    monkeypatch.setattr(process, "read", process.read_here)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """One for all, since LibreOffice takes seconds to make its profile there."""
    return tmp_path_factory.mktemp("office")


def saved(folder, files):
    for name, data in files.items():
        (folder / name).write_bytes(data)
    return [folder / name for name in files]


@pytest.mark.parametrize("kind", ["docx", "odt", "rtf", "pdf"])
def test_what_libreoffice_saves_is_read_as_it_was_written(folder, kind):
    sources = {
        f"{name}.fodt": each[0].encode()
        for name, each in DOCUMENTS.items()
        if (name, kind) != ("table", "pdf")
    }
    for name, data in convert(saved(folder, sources), kind, folder).items():
        _, paragraphs, said = DOCUMENTS[name]
        text, notice = read_draft(data, 5000)
        assert text == "\n\n".join(paragraphs), name
        assert said in notice and not (name == "plain" and notice), name


def test_what_latex_sets_is_read_as_it_was_written(folder):
    names = "José, François and Åse met Jiří."
    text = "\n\n".join([names, *with_notes(r"\footnote{See the survey.}") * 3])
    data = pdflatex(
        rf"\title{{{TITLE}}}\author{{}}\date{{}}\maketitle {text}", folder, options="twocolumn"
    )
    assert read_draft(data, 5000).text == "\n\n".join([TITLE, names, ESSAY, ESSAY, ESSAY])


def test_libreoffice_opens_the_download_with_its_comments(folder):
    remarks = [
        Remark(1, 2, 6, "goed", "Verb form", ["Is it regular? <b> & é"]),
        Remark(2, 7, 17, "", "Link", ["How?"]),
    ]
    sections = [Section("Feedback", markdown="**提示：**He (___) and (___).")]
    download = as_docx(Handout("My essay", "I goed home.\nThen I slept.", remarks, sections))
    opened = fromstring(
        convert(saved(folder, {"download.docx": download}), "fodt", folder)["download"]
    )
    comments = [
        ["".join(line.itertext()) for line in one.findall("{*}p")]
        for one in opened.findall(".//{*}annotation")
    ]
    assert comments == [["Verb form", "Is it regular? <b> & é"], ["Link", "How?"]]
    assert opened.find(".//{*}annotation").tail == "goed"
    assert "提示：He (___) and (___)." in "".join(opened.itertext())


@pytest.fixture
def export(db, monkeypatch, tmp_path):
    monkeypatch.setattr(archive, "charts", lambda results: {})
    study = simulate(participants=6, layout="between")
    version = study.versions.get()
    version.frozen_design["title"] = "50% of R&D_1 à Zürich"
    version.frozen_design["aspects"][0]["name"] = (
        "Qualité & #1_{a} ~^\\ Wałęsa, Nguyễn, 写作 ≥ κ 😀"
    )
    version.save()
    call_command("export", study.name, "--out", tmp_path / "export", stdout=io.StringIO())
    return tmp_path / "export"


def test_the_results_compile_whatever_the_studys_names_hold(export):
    every_sign = "\n\n".join(
        latex.escape("".join(map(chr, range(at, at + 16)))) for at in range(0, 0x250, 16)
    )
    paper = pdflatex(rf"\input{{results}}\clearpage {every_sign}", export, r"\usepackage{booktabs}")
    text = extract_text(io.BytesIO(paper))
    assert "50% of R&D" in text and "& #1" in text and "Mean rating by aspect" in text


def repeated(cell):
    about = {key.rpartition("}")[2]: value for key, value in cell.items()}
    return [(about.get("value-type"), cell.findtext("{*}p"))] * int(
        about.get("number-columns-repeated", 1)
    )


def columns_of(spreadsheet):
    """The kinds of value below each title of the first sheet."""
    with zipfile.ZipFile(io.BytesIO(spreadsheet)) as package:
        sheet = fromstring(package.read("content.xml")).find(".//{*}table")
    rows = [
        [each for cell in row for each in repeated(cell)]
        for row in sheet.iterfind(".//{*}table-row")
    ]
    return {
        title: {kind for kind, _ in below if kind}
        for (_, title), *below in zip(*rows, strict=False)
    }


def test_libreoffice_opens_the_spreadsheets_with_numbers_as_numbers(export, folder, monkeypatch):
    use_stand_in(monkeypatch)
    rows = [
        ["essay", "name", "mark"],
        ["It has 4.5 parts.", "=1+1", "3.5"],
        ["It is good.", "@Ali", "-1"],
    ]
    [essays] = saved(folder, {"essays.csv": as_csv(rows)})
    scores = [folder / "scores.xlsx", folder / "listed.csv"]
    for out in scores:
        call_command("assess", essays, "--text-column", "essay", "--out", out, stdout=io.StringIO())
    opened = convert([*scores, export / "tables.xlsx", export / "answers.csv"], "ods", folder)
    found = {name: columns_of(data) for name, data in opened.items()}
    for name in ("scores", "listed"):
        assert found[name]["name"] == {"string"}
        assert found[name]["mark"] == found[name]["score_grammar"] == {"float"}
    assert found["tables"]["value"] == found["answers"]["value"] == {"float"}
