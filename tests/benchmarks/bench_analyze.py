"""The whole `analyze` command, from the start of its process to the end."""

import json
import os
import subprocess
import sys
import time

from survey.analysis import kappas, preference
from survey.analysis.simulation import simulate_answers
from tests.support.site import MANAGE


def run(folder, participants):
    """Processor seconds, which other work on the machine does not change, and peak megabytes."""
    path = folder / f"{participants}.csv"
    first(simulate_answers(round(participants * 1.2)), participants).to_csv(path, index=False)
    with subprocess.Popen([*MANAGE, "analyze", path, "--json"], stdout=subprocess.PIPE) as process:
        output = process.stdout.read()
        usage = os.wait4(process.pid, 0)[2]
    assert json.loads(output)["participants"] == participants
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / (
        2**20 if sys.platform == "darwin" else 2**10
    )


def first(answers, participants):
    return answers[answers["participant"].isin(answers["participant"].unique()[:participants])]


def test_ten_times_the_participants_take_at_most_twelve_times_as_long(tmp_path):
    (small, _), (large, megabytes) = run(tmp_path, 200), run(tmp_path, 2000)
    print(
        f"\n200: {small:.1f} s; 2,000: {large:.1f} s, {large / small:.1f} times as long, "
        f"{megabytes:.0f} MB"
    )
    assert large / small <= 12
    assert megabytes < 1000


def test_kappa_over_all_pairs_is_the_smaller_part_of_an_ordinary_study(monkeypatch):
    spent, shares, all_pairs = [], {}, kappas._between_participants

    def timed(*args):
        start = time.process_time()
        found = all_pairs(*args)
        spent.append(time.process_time() - start)
        return found

    monkeypatch.setattr(kappas, "_between_participants", timed)
    answers = simulate_answers(4800)
    for participants in (200, 500, 1000, 2000, 4000):
        table, start = first(answers, participants), time.process_time()
        spent.clear()
        preference.analyze(table)
        total = time.process_time() - start
        shares[participants] = sum(spent) / total
        print(
            f"\n{participants}: {total:.2f} s, {shares[participants]:.0%} of it in κ over all "
            "pairs",
            end="",
        )
    assert shares[200] < 0.5
