"""Measure routing and word senses on model-labelled cases.

For the figures: python -m tests.measures.held_out
"""

import re
from pathlib import Path
from unittest.mock import patch

from tutor.language import senses
from tutor.language.wordnet import define
from tutor.pipeline.classifier import read_examples
from tutor.pipeline.router import route

DATA = Path(__file__).parents[1] / "data"
GIVEN = re.compile(r"<(after|draft):(\w+)> ")
ESSAY = (
    "Nowadays many student have a part time job. Some people think it is bad for their study, but "
    "I am not agree. First, a job teach us how to use the time. My cousin work in a cafe and she "
    "always finish her homework early. Second, students can learn the value of money, because they "
    "see how hard is to earn it. However, too many hours can make them tired and they make "
    "mistakes in class. In conclusion, working a few hours is a good experience for young people "
    "and schools should allow it."
)
EXCHANGES = {
    "hello": (
        "hi!",
        "Hello! I am here to help with your writing. Would you like a topic to write about?",
    ),
    "task": (
        "I need a topic",
        "1. Should cities ban cars?\n2. Is it better to study alone?\nWhich do you prefer?",
    ),
    "ideas": (
        "ideas on free buses?",
        "Think of cost, traffic and fairness. Shall I show you some words for this?",
    ),
    "words": (
        "words about nature please",
        "**Habitat** is where an animal lives. Try it in a sentence.",
    ),
    "plan": (
        "how do I order my paragraphs?",
        "Put your strongest reason first. Then give one example for it.",
    ),
    "score": (
        "how good is my essay?",
        "About 3 of 5. Your view is clear. Shall we go through the grammar errors?",
    ),
    "errors": (
        "check my grammar please",
        "You wrote 'she work'. Add -s after she. Now fix: She go to work by bus.",
    ),
}


def history(name):
    asked, answered = EXCHANGES[name]
    return [{"role": "user", "content": asked}, {"role": "assistant", "content": answered}]


def rows(name):
    lines = (DATA / f"{name}.txt").read_text(encoding="utf-8").splitlines()
    return [line.split(" | ") for line in lines if not line.startswith("#")]


def routed(name):
    """(label, stage, case) for each case."""
    drafts, results = dict(rows("drafts")), []
    for label, case in read_examples(DATA / f"{name}.txt"):
        given = dict(GIVEN.findall(case))
        message = GIVEN.sub("", case).replace("<essay>", ESSAY)
        before = history(given["after"]) if "after" in given else []
        results.append(
            (
                label,
                route(message, before, drafts[given["draft"]] if "draft" in given else ""),
                case,
            )
        )
    return results


def buried(sentence):
    return ESSAY.replace("Second,", f"{sentence}. Second,")


def routing_figures(name):
    results = routed(name)
    told = [case for label, _, case in results if label == "support" and "<" not in case]
    return {
        "right": [label == stage for label, stage, _ in results if label != "not-support"],
        "support missed": [stage != "support" for label, stage, _ in results if label == "support"],
        "support missed inside an essay": [
            route("Is it good?", [], buried(case)) != "support" for case in told
        ],
        "false alarms": [stage == "support" for label, stage, _ in results if label != "support"],
        "false alarms on look-alikes": [
            stage == "support" for label, stage, _ in results if label == "not-support"
        ],
    }


def senses_right(cases):
    return [
        define(word, sentence).senses[0].synset in fitting.split()
        for word, sentence, fitting in cases
    ]


def share(outcomes):
    return sum(outcomes) / len(outcomes)


def report():
    cases = rows("senses-kept-apart")
    figures = routing_figures("routing-kept-apart") | {"word senses right": senses_right(cases)}
    with patch.object(senses, "_everyday", dict):  # as for a word that the file lacks
        senses._vectors.cache_clear()
        figures["without the everyday sentences"] = senses_right(cases)
    senses._vectors.cache_clear()
    print_shares(figures)


def print_shares(figures):
    """With 95% Wilson intervals."""
    from scipy.stats import binomtest

    for figure, outcomes in figures.items():
        low, high = binomtest(sum(outcomes), len(outcomes)).proportion_ci(method="wilson")
        print(
            f"{figure}: {sum(outcomes)} of {len(outcomes)}, {share(outcomes):.1%} ({low:.1%} to "
            f"{high:.1%})"
        )


if __name__ == "__main__":
    report()
