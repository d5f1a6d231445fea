"""LibreOffice and LaTeX, to write files as people do and to open the ones that we write."""

import os
import subprocess

from tests.support.services import program

NAMESPACES = {name: name for name in ("office", "style", "text", "table")} | {
    "fo": "xsl-fo-compatible"
}
PAGE = 'fo:page-width="21cm" fo:page-height="{}cm" fo:margin="2.5cm"'
STYLES = """
<style:style style:name="Struck" style:family="text">
<style:text-properties style:text-line-through-style="solid"/>
</style:style>
<style:style style:name="Up" style:family="text">
<style:text-properties style:text-position="super 58%"/></style:style>
<style:style style:name="Title" style:family="paragraph">
<style:text-properties fo:font-size="16pt"/>
<style:paragraph-properties fo:text-align="center" fo:margin-bottom="0.4cm"/></style:style>
<style:style style:name="Footnote" style:family="paragraph">
<style:text-properties fo:font-size="10pt"/></style:style>
<style:style style:name="Opening" style:family="paragraph" style:parent-style-name="Body">
<style:paragraph-properties><style:drop-cap style:lines="3"/></style:paragraph-properties>
</style:style>
<text:list-style style:name="Steps">
<text:list-level-style-number text:level="1" style:num-format="1" style:num-suffix=". "/>
<text:list-level-style-number text:level="2" style:num-format="a" style:num-suffix=") "/>
</text:list-style>
"""
SPACED = 'fo:margin-bottom="0.3cm"'


def office_text(body, layout=SPACED, columns=1, height=29.7, header="", numbered=False):
    """A flat OpenDocument file.

    `layout` is that of the style "Body", and `columns` those of the section "Part".
    """
    spaces = (
        f'xmlns:{key}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for key, name in NAMESPACES.items()
    )
    numbers = (
        '<text:linenumbering-configuration text:offset="0.5cm" text:increment="1"/>' * numbered
    )
    return f"""<?xml version="1.0" encoding="UTF-8"?>
<office:document {" ".join(spaces)} office:mimetype="application/vnd.oasis.opendocument.text">
<office:styles>{STYLES}{numbers}
<style:style style:name="Body" style:family="paragraph"><style:paragraph-properties {layout}/>
</style:style>
</office:styles><office:automatic-styles>
<style:style style:name="Part" style:family="section"><style:section-properties>
<style:columns fo:column-count="{columns}" fo:column-gap="0.5cm"/></style:section-properties>
</style:style>
<style:page-layout style:name="Page"><style:page-layout-properties {PAGE.format(height)}/>
<style:header-style>
<style:header-footer-properties fo:margin-bottom="0.6cm"/></style:header-style></style:page-layout>
</office:automatic-styles><office:master-styles>
<style:master-page style:name="Standard" style:page-layout-name="Page">
{header and f"<style:header><text:p>{header} <text:page-number/></text:p></style:header>"}
</style:master-page></office:master-styles><office:body><office:text>{body}</office:text>
</office:body>
</office:document>"""


def convert(files, to, folder):
    """Each file as LibreOffice saves it, by its stem."""
    profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
    command = [
        program("soffice"),
        profile,
        "--headless",
        "--convert-to",
        to,
        "--outdir",
        folder / "out",
        *files,
    ]
    subprocess.run(command, check=True, capture_output=True, timeout=300)
    return {file.stem: (folder / "out" / f"{file.stem}.{to}").read_bytes() for file in files}


def pdflatex(body, folder, preamble="", options=""):
    source = (
        rf"\documentclass[{options}]{{article}}{preamble}"
        + "\n"
        + rf"\begin{{document}}{body}\end{{document}}"
    )
    (folder / "paper.tex").write_text(source, encoding="utf-8")
    command = [
        program("pdflatex"),
        "-interaction=nonstopmode",
        "-halt-on-error",
        "-no-shell-escape",
        "paper.tex",
    ]
    env = os.environ | {"TEXMFVAR": str(folder)}  # for the fonts that it makes
    done = subprocess.run(
        command, cwd=folder, env=env, capture_output=True, text=True, errors="replace", timeout=300
    )
    assert done.returncode == 0, done.stdout[-2000:]
    return (folder / "paper.pdf").read_bytes()
