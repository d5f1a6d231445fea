import shlex
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import CommandError

from survey.analysis.reading import UnknownChoices, read_answers
from tutor.lib.tables import BadTable
from tutor.management import base

MOST_LABELS = 10


class Command(base.Command):
    help = (
        "Work out a study's statistics from its answers: a long table, or an export of Qualtrics "
        "or Google Forms."
    )

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, help="CSV or XLSX.")
        parser.add_argument(
            "--seed",
            type=int,
            default=0,
            help="For the intervals. The dashboard uses 0, the default.",
        )
        parser.add_argument(
            "--choice",
            action="append",
            default=[],
            metavar="LABEL=MEANING",
            help=(
                'What a choice in the file means, such as "System A=zero-shot" or "Often=4". Give'
                " one for each."
            ),
        )
        parser.add_argument(
            "--arm",
            action="append",
            default=[],
            metavar="NAME",
            help="An arm of the study. Give one for each, unless they are the paper's three.",
        )

    def handle(self, *args: Any, **options: Any) -> None:
        from survey.analysis.summary import analyze_table, as_text

        path = options["file"]
        if options["seed"] < 0:
            raise CommandError("--seed must be 0 or more.")
        if path.is_dir():
            raise CommandError(f"{path} is a folder. Name a file, such as an export's answers.csv.")
        try:
            table = read_answers(path.read_bytes(), _meanings(options["choice"]), options["arm"])
        except OSError as error:
            raise CommandError(f"{path} cannot be read: {error.strerror}.") from error
        except UnknownChoices as error:
            wanted = [
                f"--choice {shlex.quote(f'{label}=MEANING')}"
                for label in list(error.labels)[:MOST_LABELS]
            ]
            raise CommandError(
                f"{path}: {error}\nAdd these, with each MEANING filled in:\n  {' '.join(wanted)}"
            ) from error
        except BadTable as error:
            raise CommandError(f"{path}: {error}") from error
        self.notify(table.attrs["notices"] + table.attrs["asides"])
        result = analyze_table(table, seed=options["seed"]) | {"notices": table.attrs["notices"]}
        self.emit(result, as_text(result))


def _meanings(options: list[str]) -> dict[str, str]:
    meanings: dict[str, str] = {}
    for option in options:
        label, _, meaning = (part.strip() for part in option.rpartition("="))
        if not label or not meaning:
            raise CommandError(
                '--choice needs a label and its meaning, such as "System A=zero-shot", not'
                f' "{option}".'
            )
        if meanings.setdefault(label, meaning) != meaning:
            raise CommandError(
                f'--choice gives "{label}" two meanings: {meanings[label]} and {meaning}.'
            )
    return meanings
