import io
import zipfile
from pathlib import Path
from typing import Any

from django.core.management import CommandError, CommandParser

from survey.export import build
from survey.models import Study
from tutor.lib.tables import listed
from tutor.management import base


class Command(base.Command):
    help = (
        "Write a study's tables, transcripts, codebook, figures and methods paragraph into a "
        "folder."
    )
    needs_database = True

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("study", help="The study's name, as in its address.")
        parser.add_argument(
            "--out",
            type=Path,
            required=True,
            metavar="DIR",
            help="The folder. It is made if needed.",
        )

    def handle(self, *args: Any, **options: Any) -> None:
        study, out = _study(options["study"]), Path(options["out"])
        try:
            out.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise CommandError(f"The folder {out} cannot be made: {error.strerror}.") from error
        has_an_export = (out / "codebook.csv").exists()
        with zipfile.ZipFile(io.BytesIO(build(study))) as archive:
            archive.extractall(out)
            files = archive.namelist()
        if has_an_export and (others := _other_files(out, files)):
            self.notify([f"These files were there before, and are not of this export: {others}."])
        study.events.create(action="exported", detail="From the command line.")
        self.emit(
            {"study": study.name, "simulated": study.simulated, "out": str(out), "files": files},
            f"Wrote {len(files)} files{' of simulated data' if study.simulated else ''} to {out}. "
            "See its README.txt.",
        )


def _other_files(out: Path, files: list[str]) -> str:
    """An earlier export's chart or table would pass for this study's."""
    written = {out / name for name in files}
    beside = {path for folder in {each.parent for each in written} for path in folder.iterdir()}
    return listed(sorted(str(path.relative_to(out)) for path in beside - written if path.is_file()))


def _study(name: str) -> Study:
    if study := Study.objects.filter(name=name).first():
        return study
    names = ", ".join(Study.objects.values_list("name", flat=True)[:10])
    hint = (
        f"The latest are: {names}." if names else "There is none yet; `simulate` makes one to try."
    )
    raise CommandError(f"There is no study called {name}. {hint}")
