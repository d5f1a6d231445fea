from dataclasses import asdict
from typing import Any

from django.core.management import CommandError

from tutor.management import base
from tutor.operating import doctor as checkup
from tutor.operating.doctor.finding import Finding


class Command(base.Command):
    help = (
        "Check the disk, services, settings, WordNet, scorer, mail and model, and say how to mend "
        "what is wrong."
    )

    def handle(self, *args: Any, **options: Any) -> None:
        findings = list(checkup.findings())
        faulty = [check for check, finding in findings if finding.status == "fault"]
        self.emit(
            {
                "ok": not faulty,
                "findings": [{"check": check, **asdict(finding)} for check, finding in findings],
            },
            "\n".join(_lines(check, finding) for check, finding in findings),
        )
        if faulty:
            raise CommandError(f"To be mended: {', '.join(faulty)}.")


def _lines(check: str, finding: Finding) -> str:
    line = f"{finding.status:<9}{check:<13}{finding.detail}"
    return f"{line}\n{'':<22}{finding.mend}" if finding.mend else line
