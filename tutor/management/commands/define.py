from typing import TYPE_CHECKING, Any

from django.core.management import CommandError, CommandParser

from tutor.management import base

if TYPE_CHECKING:
    from tutor.language.wordnet import Entry, Sense


class Command(base.Command):
    help = "Look up a word or phrase in WordNet."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "word", metavar="WORD", nargs="+", help="A word or phrase, in any form."
        )
        parser.add_argument(
            "--context",
            metavar="SENTENCE",
            default="",
            help="Put first the sense that it has here.",
        )

    def handle(self, *args: Any, **options: Any) -> None:
        from tutor.language.wordnet import define

        entry = define(" ".join(options["word"]), options["context"])
        if not entry.word:
            raise CommandError("There is no word to look up. Give one, as in: define benefit")
        self.emit(entry.model_dump(), _readable(entry))


def _readable(entry: "Entry") -> str:
    heading = (
        entry.word if entry.base.lower() in ("", entry.word) else f"{entry.word} → {entry.base}"
    )
    lines = [f"{heading} ({entry.level})" if entry.level else heading, entry.note]
    if entry.suggestions:
        lines.append(f"Did you mean: {', '.join(entry.suggestions)}?")
    for number, sense in enumerate(entry.senses, 1):
        lines += [f"{number:>2}. {sense.part_of_speech}: {sense.definition}", *_details(sense)]
    return "\n".join(filter(None, lines))


def _details(sense: "Sense") -> list[str]:
    lists = {"Similar": sense.synonyms, "Opposite": sense.antonyms, "Related": sense.related}
    examples = [f'    "{example}"' for example in sense.examples[:2]]
    return examples + [f"    {name}: {', '.join(words)}" for name, words in lists.items() if words]
