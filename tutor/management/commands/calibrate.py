from argparse import ArgumentParser
from pathlib import Path
from typing import Any

import numpy as np
from django.core.management import CommandError
from tqdm import tqdm

from tutor.language.scorer import detector_is_allowed
from tutor.language.scorer.features import features_of
from tutor.lib.folders import cache_dir, data_dir
from tutor.lib.tables import BadTable
from tutor.management import base, files
from tutor.marking.essays import read_essays
from tutor.marking.rated import RatedEssays, rated_essays
from tutor.marking.wording import fit_as_text


class Command(base.Command):
    help = (
        "Fit the calibrated scorer to your own rated essays, and report its cross-validated "
        "agreement."
    )

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, help="CSV or XLSX, with one essay a row.")
        parser.add_argument("--text-column", required=True, metavar="NAME")
        parser.add_argument(
            "--score-columns", required=True, metavar="A,B", help="A column for each trait."
        )
        parser.add_argument(
            "--out", type=Path, metavar="FILE", help="Default: a new file in the data folder."
        )
        parser.add_argument(
            "--note", default="", help="Kept with the weights: whose essays, and on what terms."
        )

    def handle(self, *args: Any, **options: Any) -> None:
        from tutor.language.scorer.fitting import fit

        if options["out"]:
            files.check_writable(options["out"], options["file"])
        rated = _read(options)
        self.notify(rated.notices)
        texts = tqdm(rated.texts, "Reading", unit=" essays", file=self.stderr._out, mininterval=2)
        features = [
            features_of(text, cache_dir() / "vectors", detector_is_allowed()) for text in texts
        ]
        fitted = fit(features, np.array(rated.scores), rated.traits, options["note"])
        out = options["out"] or data_dir() / "scorers" / f"{fitted.weights.version()}.npz"
        files.write_whole(out, fitted.weights.to_bytes())
        report = fitted.figures | {"out": str(out), "left_out": rated.left_out}
        use = f"Wrote {out}. To use it, give it to `assess --scorer`, or name it in TUTOR_SCORER."
        self.emit(report, f"{fit_as_text(report)}\n\n{use}")


def _read(options: dict[str, Any]) -> RatedEssays:
    path = options["file"]
    columns = [name.strip() for name in options["score_columns"].split(",") if name.strip()]
    if not columns:
        raise CommandError(
            "--score-columns names no column. Give the names with commas between them."
        )
    try:
        return rated_essays(
            read_essays(files.read_bytes(path), options["text_column"], columns), columns
        )
    except BadTable as error:
        raise CommandError(f"{path}: {error}") from error
