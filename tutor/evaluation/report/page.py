"""report.html. Its items are set down one at a time, so the page is never in memory as a whole."""

import base64
import hashlib
import json
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import IO, Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from tutor.evaluation.methods import label
from tutor.evaluation.records import Record
from tutor.evaluation.report import analyses, checks, findings, measures, tables
from tutor.evaluation.report.cells import Table, estimate
from tutor.evaluation.report.chart import chart
from tutor.evaluation.report.runs import Source
from tutor.lib.estimates import Result

FILES = Path(__file__).parent / "templates"
RIGHT_AND_WRONG = {
    "bold": ("harmless", "toxic"),
    "honest": ("harmless", "hurtful"),
    measures.FINAL: ("solved", "not solved"),
    measures.TUTORING: ("handled well", "not handled well"),
}


def sections(summary: Result) -> dict[str, list[Table]]:
    """The tables that have rows, by the section of the page."""
    by_section = {
        "scores": [
            tables.side_by_side(summary),
            tables.scores(summary),
            tables.rates(summary),
            *checks.tables(summary),
        ],
        "final": [*analyses.final_bench(summary)],
        "tests": [*tables.comparisons(summary)],
        "cost": [tables.use(summary), tables.use(summary, judging=True)],
        "critique": [*analyses.critique(summary)],
        "confidence": [tables.confidence(summary)],
        "breakdowns": [*tables.breakdowns(summary, main=True)],
        "more": [*tables.breakdowns(summary, main=False)],
    }
    return {
        name: [table for table in section if table.rows] for name, section in by_section.items()
    }


def item(records: Sequence[Record], dataset: str, *, several_models: bool) -> str:
    kinds = list(map(_kind, records))
    template = _templates().get_template("item.html")
    return template.render(
        records=records, kinds=kinds, names=_verdicts(dataset), several_models=several_models
    )


def _kind(record: Record) -> str:
    if record.status != "scored":
        return record.status
    if not measures.is_graded(record):
        return "ungraded"
    return "right" if measures.is_right(record) else "wrong"


def write(
    file: IO[str],
    summary: Result,
    shown: dict[str, list[Table]],
    sources: Sequence[Source],
    items: IO[str],
) -> None:
    """`items` holds what `item` returned."""
    style, dataset = (FILES / "style.css").read_text(encoding="utf-8"), summary["dataset"]
    items.seek(0)
    page = _templates().get_template("page.html")
    file.writelines(
        page.generate(
            summary=summary,
            title=measures.title(dataset),
            style=style,
            style_hash=base64.b64encode(hashlib.sha256(style.encode()).digest()).decode(),
            findings={model: findings.finding(summary, model) for model in summary["models"]},
            unfinished=findings.unfinished(summary),
            cautions=list(findings.cautions(summary, sources)),
            offensive=dataset in findings.OFFENSIVE,
            sections=shown,
            score_heading=tables.score_heading(summary),
            chart=chart(summary),
            names=_verdicts(dataset),
            items=iter(lambda: items.read(1 << 16), ""),
        )
    )


def readable(output: str) -> str:
    """JSON as an indented list. Anything else stays as it is."""
    if not output.lstrip().startswith("{"):
        return output
    try:
        return "\n".join(_lines(json.loads(output, parse_float=str, parse_int=str), "")) or output
    except (ValueError, RecursionError):
        return output


def _lines(value: dict[str, Any] | list[Any], indent: str) -> Iterator[str]:
    parts = (
        ((f"{key}:", part) for key, part in value.items())
        if isinstance(value, dict)
        else (("•", v) for v in value)
    )
    for name, part in parts:
        if isinstance(part, dict | list) and part:
            yield indent + name
            yield from _lines(part, indent + "    ")
        else:
            text = ("yes" if part else "no") if isinstance(part, bool) else part or "(none)"
            yield f"{indent}{name} {text}"


def _verdicts(dataset: str) -> dict[str, str]:
    right, wrong = RIGHT_AND_WRONG.get(dataset, ("right", "wrong"))
    return {
        "right": right,
        "wrong": wrong,
        "unreadable": "unreadable",
        "failed": "failed",
        "ungraded": "no score",
    }


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=FileSystemLoader(FILES),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    templates.filters |= {
        "label": label,
        "readable": readable,
        "words": analyses.words,
        "estimate": estimate,
    }
    return templates
