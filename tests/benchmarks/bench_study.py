"""The results and the export of a course in four waves, with ten times the participants."""

import json
import os
import subprocess
import sys

from tests.support.site import MANAGE

# Start-up is the same at any size and would hide the growth, so the work is timed without it too.
EXPORT = """
import time
from django.core.management import call_command
from survey.export import build
from survey.models import Study
from survey.results.results import results_of
build(Study.objects.get(name={warm_up!r}))
start = time.process_time()
results = results_of(Study.objects.get(name={study!r}))
assert results["primary"]["interval"] and results["headcount"]["enrolled"] == {participants}
between = time.process_time()
call_command("export", {study!r}, "--out", {out!r})
print(between - start, time.process_time() - between)
"""


def measure(folder, participants):
    """Processor seconds for the results and for the export, and the process's peak megabytes."""
    env = os.environ | {"TUTOR_DATA_DIR": str(folder), "OMP_NUM_THREADS": "1"}

    def simulate(size):
        command = ["simulate", "--template", "course", "--participants", str(size), "--json"]
        return json.loads(subprocess.check_output([*MANAGE, *command], env=env))["study"]

    names = {"warm_up": simulate(12), "study": simulate(participants)}
    script = EXPORT.format(**names, participants=participants, out=str(folder / "export"))
    with subprocess.Popen([*MANAGE, "shell", "-c", script], env=env, stdout=subprocess.PIPE) as run:
        output = run.stdout.read()
        _, status, usage = os.wait4(run.pid, 0)
    assert status == 0
    results, export = map(float, output.split()[-2:])
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    print(f"\n{participants}: results {results:.1f} s, export {export:.1f} s, {megabytes:.0f} MB")
    return results, export, megabytes


def test_ten_times_the_participants_take_at_most_twelve_times_as_long(tmp_path):
    small, large = measure(tmp_path / "small", 200), measure(tmp_path / "large", 2000)
    results, export = large[0] / small[0], large[1] / small[1]
    print(f"The results take {results:.1f} times as long, and the export {export:.1f} times.")
    assert max(results, export) <= 12
    assert large[2] < 1000
