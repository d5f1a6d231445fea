"""Small .docx and .pdf files, written by hand so that a test can say exactly what is in them."""

import io
import zipfile

from pdfminer.fontmetrics import FONT_METRICS

PARAGRAPHS = [
    (
        "Many schools want to start later in the morning. I think it is a good idea, because "
        "students who sleep more are learning better. In my country the school begins at seven, "
        "and everybody is tired in the first lesson."
    ),
    (
        "My friend Lina sleeps on her desk every Monday. Her teacher says that she is lazy, but I "
        "know that she works in the shop of her parents until ten. If we start at nine, she can "
        "rest. Doctors say that teenagers need nine hours, and nobody in my class gets so much. It "
        "isn’t a small problem, and the café can’t solve it with coffee."
    ),
    "That is not all.",
    (
        "Some parents say that a late start is hard for their work. They are right, but the health "
        "of children is more important. For these reasons I believe that every town should try it "
        "for one year."
    ),
]
ESSAY = "\n\n".join(PARAGRAPHS)
USUAL = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
STRICT = "http://purl.oclc.org/ooxml/wordprocessingml/main"


def zipped(parts):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as package:
        for name, content in parts.items():
            package.writestr(name, content)
    return file.getvalue()


def run(text):
    return f'<w:r><w:t xml:space="preserve">{text}</w:t></w:r>'


def p(*parts):
    return (
        "<w:p>" + "".join(part if part.startswith("<") else run(part) for part in parts) + "</w:p>"
    )


def word_file(body, namespace=USUAL, prolog="", **linked):
    """Each of `linked` is a part, whose name is also its kind and its id."""
    link = '<Relationship Type="http://example.org/officeDocument" Target="/word/document2.xml"/>'
    document = (
        f'{prolog}<w:document xmlns:w="{namespace}"'
        f' xmlns:mc="mc"><w:body>{body}</w:body></w:document>'
    )
    parts = {
        "_rels/.rels": f"<Relationships>{link}</Relationships>",
        "word/document2.xml": document,
    }
    links = "".join(
        f'<Relationship Id="{name}" Type="x/{name}" Target="{name}"/>' for name in linked
    )
    parts["word/_rels/document2.xml.rels"] = f"<Relationships>{links}</Relationships>"
    parts |= {f"word/{name}": content for name, content in linked.items()}
    return zipped(parts | {"word/header1.xml": p("A header"), "word/comments.xml": p("A comment")})


def pdf_file(pages, trailer=""):
    """A page is a list of (x, y, text), or its own drawing commands."""
    encoding = "<</BaseEncoding/WinAnsiEncoding/Differences[1/fi]>>"
    font = f"<</Type/Font/Subtype/Type1/BaseFont/Times-Roman/Encoding{encoding}>>"
    kids = " ".join(f"{3 + 2 * index} 0 R" for index in range(len(pages)))
    objects = ["<</Type/Catalog/Pages 2 0 R>>", f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>"]
    for page in pages:
        drawn = page if isinstance(page, str) else " ".join(_drawn(*line) for line in page)
        own = (
            f"/MediaBox[0 0 612 792]/Resources<</Font<</F {font}>>>>/Contents "
            f"{len(objects) + 2} 0 R"
        )
        objects += [
            f"<</Type/Page/Parent 2 0 R{own}>>",
            f"<</Length {len(drawn)}>>\nstream\n{drawn}\nendstream",
        ]
    file, table = "%PDF-1.4\n", "0000000000 65535 f \n"
    for number, each in enumerate(objects, 1):
        table += f"{len(file):010} 00000 n \n"
        file += f"{number} 0 obj\n{each}\nendobj\n"
    size = len(objects) + 1
    end = (
        f"xref\n0 {size}\n{table}trailer\n<</Size {size}/Root 1 0 "
        f"R{trailer}>>\nstartxref\n{len(file)}\n%%EOF\n"
    )
    return (file + end).encode()


def _drawn(x, y, text):
    return f"BT /F 12 Tf {x} {y} Td <{text.replace('ﬁ', chr(1)).encode('cp1252').hex()}> Tj ET"


def _wrapped(paragraph, width, indent):
    lines, widths = [], FONT_METRICS["Times-Roman"][1]
    for word in paragraph.split():
        room = width - (indent if len(lines) == 1 else 0)
        if lines and sum(widths[letter] for letter in f"{lines[-1]} {word}") * 0.012 <= room:
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return lines


def typeset(paragraphs, spacing=14, gap=0, indent=0, lines_a_page=99, width=468):
    """Pages as a word processor lays them out."""
    pages, y = [], 0
    for paragraph in paragraphs:
        for index, line in enumerate(_wrapped(paragraph, width, indent)):
            if not pages or len(pages[-1]) == lines_a_page:
                pages.append([])
                y = 709
            pages[-1].append((72 + (0 if index else indent), y, line))
            y -= spacing
        y -= gap
    return pages


PHOTO = "q 612 0 0 792 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID a EI Q "


def row(*cells, about=""):
    return f"<w:tr>{about}{''.join(f'<w:tc>{cell}</w:tc>' for cell in cells)}</w:tr>"
