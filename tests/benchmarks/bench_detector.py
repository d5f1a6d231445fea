"""The error detector's time beside the scorer of format 1, how it grows, and the memory of the
scorer's process.
"""

import random
import time

import psutil
import pytest

from tests.benchmarks.bench_embedded import DRAFT
from tutor.language import scorer
from tutor.language.proofreading import detector
from tutor.language.scorer.process import ScorerProcess
from tutor.pipeline.terms import MAX_DRAFT_CHARS

NAMES = "Ana Ben Carla Dev Eva Femi Gus Hana Ivo Jin Kim Lena Max Nora Omar Pia".split()  # noqa: SIM905


def draft(words, seed):
    """No two sentences are alike, so that nothing remembered can help, and screening leaves nothing
    out.
    """
    rng, sentences = random.Random(seed), []
    parts = [sentence.split() for sentence in DRAFT.replace("\n", " ").split(". ")]
    while sum(map(len, sentences)) < words:
        first, second = rng.sample(parts, 2)
        sentences.append(
            [*first[: len(first) // 2], "and", rng.choice(NAMES), *second[len(second) // 2 :]]
        )
    return " ".join(" ".join(sentence).rstrip(".") + "." for sentence in sentences)


def seconds(work, texts):
    times = []
    for text in texts:
        detector.shared().judge.cache_clear()
        began = time.monotonic()
        work(text)
        times.append(time.monotonic() - began)
    return sorted(times)[len(times) // 2]


@pytest.fixture(autouse=True)
def _on(monkeypatch):
    monkeypatch.delenv("TUTOR_SCORER")


def test_notes_and_scores_take_at_most_three_times_as_long_as_the_first_scorer():
    """Format 1 still runs the code and the weights of release 912ae37."""
    first, new = scorer.load(scorer.SHIPPED), scorer.load()
    first.warm_up(), new.warm_up()
    short, long = [draft(300, seed) for seed in range(15)], [draft(3000, seed) for seed in range(3)]
    before, notes = seconds(first.score, short), seconds(new.proofread, short)
    both = seconds(lambda text: (new.proofread(text), new.score(text)), short)
    growth = seconds(new.proofread, long) / notes
    print(
        f"\nFirst scorer {before:.2f} s; notes {notes / before:.1f} times that; with scores "
        f"{both / before:.1f}"
    )
    print(f"Ten times the text takes {growth:.1f} times as long")
    assert both <= 3 * before
    assert growth <= 12


async def test_the_scorers_process_holds_at_most_a_gigabyte():
    with ScorerProcess() as process:
        for seed in range(6):  # enough to fill what it remembers
            text = draft(10_000, seed)[:MAX_DRAFT_CHARS]
            await process.proofread(text)
            await process.score(text)
        [child] = [
            each
            for each in psutil.Process().children()
            if "tutor.language.scorer.process" in each.cmdline()
        ]
        megabytes = child.memory_info().rss / 2**20
    print(f"\nThe scorer's process holds {megabytes:.0f} MB")
    assert megabytes <= 1000
