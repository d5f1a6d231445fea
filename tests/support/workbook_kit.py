"""A small .xlsx file."""

import io

from openpyxl import Workbook


def workbook(**named):
    book, data = Workbook(), io.BytesIO()
    for name, rows in named.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(data)
    return data.getvalue()
