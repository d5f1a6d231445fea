"""python -m tutor.language.proofreading.fitting {fit,measure} DATA"""

import argparse
import os
from pathlib import Path
from typing import Any

import numpy as np

from tutor.language.proofreading import detector, proofread, shipped
from tutor.language.proofreading.fitting.measuring import measure
from tutor.language.scorer import ScorerError, encoder


def main() -> None:
    parser = argparse.ArgumentParser(
        description="Rebuild the detector's weights, or measure its notes."
    )
    parser.add_argument("job", choices=JOBS)
    parser.add_argument(
        "data", type=Path, help="A folder that holds fce/, cweb/, jfleg/ and ellipse/."
    )
    parser.add_argument(
        "--weights", type=Path, default=shipped.WEIGHTS, help="Default: the shipped file."
    )
    parser.add_argument("--part", choices=["tune", "test"], default="test", help="To measure on.")
    options = parser.parse_args()
    try:
        JOBS[options.job](options)
    except (OSError, ScorerError) as error:
        parser.exit(1, f"{error}\n")


def _fit(options: argparse.Namespace) -> None:
    from tutor.language.proofreading.fitting.fit import fit

    arrays: dict[str, Any] = fit(options.data, os.cpu_count() or 1)
    np.savez_compressed(options.weights, **arrays)


def _measure(options: argparse.Namespace) -> None:
    fitted = detector.Detector(encoder.shared(), options.weights)
    by_rules = measure(options.data, options.part, lambda text: proofread(text, None).errors)
    by_both = measure(options.data, options.part, lambda text: proofread(text, fitted).errors)
    print(f"{'':36}{'Detector':>10}{'Rules alone':>13}")
    for name, figure in by_both.items():
        print(f"{name:36}{round(figure, 3):>10}{round(by_rules[name], 3):>13}")


JOBS = {"fit": _fit, "measure": _measure}

if __name__ == "__main__":
    main()
