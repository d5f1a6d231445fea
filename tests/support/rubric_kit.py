"""One rubric, as rows and as the files that teachers save."""

import csv
import io

from tutor.documents.rubrics import only_rubric

HEADER = ["Criterion", "Excellent (4)", "Good (3)", "Fair (2)", "Weak (1)"]
ROWS = [
    ["Content", "A clear view, with examples", "A clear view", "Thin support", "No view"],
    ["Organisation", "Each part leads on", "Clear paragraphs", "Some jumps", "Hard to follow"],
    ["Grammar", "1 error at most", "2 or 3 errors", "Errors; still clear", "Errors hide it"],
]


def as_csv(rows, separator=","):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(rows)
    return text.getvalue().encode()


def as_xlsx(merged=(), **sheets):
    from openpyxl import Workbook

    book, data = Workbook(), io.BytesIO()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    for cells in merged:
        book.worksheets[0].merge_cells(cells)
    book.save(data)
    return data.getvalue()


def as_docx(*tables, merged=()):
    """`merged` has the corners of ranges in the last table."""
    from docx import Document

    document, data = Document(), io.BytesIO()
    for rows in tables:
        document.add_paragraph("Words before a table.")
        table = document.add_table(len(rows), max(map(len, rows)))
        for number, row in enumerate(rows):
            for column, text in enumerate(row):
                table.cell(number, column).text = text
    for first, last in merged:
        table.cell(*first).merge(table.cell(*last))
    document.save(data)
    return data.getvalue()


def table_of(rows=(HEADER, *ROWS)):
    return only_rubric(as_csv(rows), "Essay").table


def tied(**traits):
    """With a trait of the scorer for the criteria that are named."""
    rows = [[*row, traits.get(row[0], "")] for row in ROWS]
    return table_of([[*HEADER, "Scorer trait"], *rows])


def answer(*scores, quote="sleep"):
    """The assessor's."""
    levels = {
        f"criterion_{number}": {"quote": quote, "reason": f"Reason {number}.", "score": score}
        for number, score in enumerate(scores, 1)
    }
    return levels | {"evidence": [], "strength": "A clear view.", "weakness": "Thin support."}
