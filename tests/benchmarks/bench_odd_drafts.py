"""What the largest odd draft of each kind costs, beside prose of that length.

CHARS sets the length, KINDS (with commas) the kinds, and ROUNDS how many runs each least time is
taken from. The error detector is used unless DETECTOR=off.
"""

import gc
import os
import time
from collections import defaultdict

from tests.support import odd_texts
from tests.support.revision_kit import Writer, set_answers
from tutor.language import proofreading
from tutor.pipeline.terms import MAX_DRAFT_CHARS, MAX_MESSAGE_CHARS

CHARS, ROUNDS = int(os.environ.get("CHARS", MAX_DRAFT_CHARS)), int(os.environ.get("ROUNDS", 2))
KINDS = os.environ["KINDS"].split(",") if "KINDS" in os.environ else odd_texts.KINDS
MOST = 1.5  # for feedback, and for all the steps together


def steps_of(writer, text, detector):
    changed = odd_texts.revised(text)
    return {
        "send": lambda: writer.get_feedback("", odd_texts.shortened(text, MAX_MESSAGE_CHARS)),
        "feedback": lambda: writer.get_feedback(text),
        "revise": lambda: writer.get_feedback(changed),
        "proofread": lambda: proofreading.proofread(text, detector),
        "compare": lambda: ok(writer.page()),
        "download": lambda: ok(writer.post(f"{writer.path}/download", draft=text)),
        "print": lambda: ok(writer.post(f"{writer.path}/printout", draft=text)),
    }


def chosen_detector():
    from tutor.language.proofreading import detector

    return None if os.environ.get("DETECTOR") == "off" else detector.shared()


def ok(response):
    assert response.status_code == 200, response.text[:200]


def seconds_of(make_text, users, detector):
    """Processor time, with the fake endpoint's.

    Each round has a new writer and, where it can, a new text.
    """
    seconds = defaultdict(list)
    for _ in range(ROUNDS):
        writer = Writer(users.create_user(f"writer-{users.count()}"))
        for name, step in steps_of(writer, make_text(CHARS, users.count()), detector).items():
            gc.collect()
            began = time.process_time()
            step()
            seconds[name].append(time.process_time() - began)
    return {name: min(each) for name, each in seconds.items()}


def test_no_odd_draft_costs_much_more_than_prose(transactional_db, fake, django_user_model):
    set_answers(
        fake,
        concerns=[("people in my town", "Which?")],
        evidence=[("a good school", "How good?", "fault")],
    )
    users, detector = django_user_model.objects, chosen_detector()
    seconds_of(odd_texts.prose, users, detector)  # all is loaded
    usual = seconds_of(odd_texts.prose, users, detector)
    print(f"\n{CHARS:,} characters\n{'':16}", *(f"{name:>9}" for name in [*usual, "all"]))
    print(
        f"{'prose, seconds':16}",
        *(f"{each:9.3f}" for each in [*usual.values(), sum(usual.values())]),
    )
    ratios = {}
    for kind in KINDS:
        seconds = seconds_of(lambda *size, kind=kind: odd_texts.odd(kind, *size), users, detector)
        in_all = sum(seconds.values()) / sum(usual.values())
        ratios[kind] = max(in_all, seconds["feedback"] / usual["feedback"])
        print(
            f"{kind:16}",
            *(f"{seconds[name] / usual[name]:9.2f}" for name in usual),
            f"{in_all:9.2f}",
        )
    assert not {kind: ratio for kind, ratio in ratios.items() if ratio > MOST}
