"""Running a command in this process, and reading what it printed."""

import json
from io import StringIO

from django.core.management import call_command


def run(*args):
    out = StringIO()
    call_command(*map(str, args), "--json", stdout=out, stderr=StringIO())
    return [json.loads(line) for line in out.getvalue().splitlines()]
