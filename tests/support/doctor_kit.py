"""Running `doctor`, and reading its findings."""

import io
import json
from contextlib import suppress

from django.core.management import CommandError, call_command

from tests.support.fake_endpoint import KEY


def doctor(check, status):
    """The words of one check's findings that have this status."""
    out = io.StringIO()
    with suppress(CommandError):
        call_command("doctor", "--json", stdout=out)
    assert KEY not in out.getvalue()
    findings = json.loads(out.getvalue())["findings"]
    assert all(each["mend"] for each in findings if each["status"] != "ok")
    return " ".join(
        f"{f['detail']} {f['mend']}"
        for f in findings
        if (f["check"], f["status"]) == (check, status)
    )
